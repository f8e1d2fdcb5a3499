"""How far back a run's best checkpoint lies, and whether it has stopped improving."""

from collections.abc import Iterable

from pydantic import BaseModel

from agents.runs.metrics import Metrics, Score

PROGRESS_GAIN, LAP_GAIN = 1.0, 0.003
"""A smaller change, in percent of a lap or as a share of its time, is luck."""
IDLE_SHARE = 1 / 3
"""Gains come ever further apart, so a long run must also have gone this share without one."""


class Standing(BaseModel):
    """A run's results so far."""

    steps: int = 0
    seconds: float = 0.0
    best_progress: float = 0.0
    best_clean_share: float = 0.0
    best_lap_s: float | None = None
    best_steps_back: int = 0
    best_iterations_back: int = 0
    converged: bool = False

    @property
    def best(self) -> Score:
        return Score(self.best_progress, self.best_clean_share, self.best_lap_s)

    def __str__(self) -> str:
        count = self.best_iterations_back
        back = f"lies {count:,} iteration{'s' * (count != 1)} ({self.best_steps_back:,} steps) back"
        verdict = "It has converged" if self.converged else "It has not converged"
        return (
            f"{verdict}: its best checkpoint {back if self.best_steps_back else 'is its latest'}."
        )


class Convergence:
    def __init__(self, patience: int) -> None:
        """It takes this many iterations without a gain."""
        self._patience = patience
        self._best: Metrics | None = None
        self._last_gain: Metrics | None = None
        self.standing = Standing()

    def add(self, rows: Iterable[Metrics]) -> None:
        for row in rows:
            best = self._best = row if row.is_best else self._best or row
            if self._last_gain is None or _differs(best, self._last_gain):
                self._last_gain = best
            idle = row.iterations - self._last_gain.iterations
            self.standing = Standing(
                steps=row.steps,
                seconds=row.seconds,
                best_progress=best.eval_progress,
                best_clean_share=best.eval_clean_share,
                best_lap_s=best.eval_lap_s,
                best_steps_back=row.steps - best.steps,
                best_iterations_back=row.iterations - best.iterations,
                converged=idle >= max(self._patience, IDLE_SHARE * row.iterations),
            )


def _differs(best: Metrics, earlier: Metrics) -> bool:
    """Worse counts too: after an edit of the reward, the best is chosen afresh."""
    old, new = earlier.eval_lap_s or 0, best.eval_lap_s or 0
    progressed = abs(best.eval_progress - earlier.eval_progress) >= PROGRESS_GAIN
    return progressed or abs(new - old) > LAP_GAIN * old
