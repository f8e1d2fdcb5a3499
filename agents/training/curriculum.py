"""Widen the band of a reward's racing line, a step at a time, once the car follows it."""

from agents.garage.embedded_line import fitted
from agents.rewards.line_block import origin_of
from agents.runs.metrics import Metrics
from agents.runs.run import Run
from sim.usercode.faults import REWARD_FILE

WIDTH_STEP = 0.1
CLEAN_SHARE, TRAINING_PROGRESS = 0.9, 80.0
"""What shows that it follows the line."""
LEAST_ITERATIONS = 50
"""At each width."""


class Curriculum:
    def __init__(self, run: Run, iterations: int) -> None:
        self._run, self._widened_at = run, iterations

    def advance(self, row: Metrics) -> float | None:
        """If it is time, rewrite the run's reward and return the new width."""
        run, settings = self._run, self._run.record.settings
        follows = (
            row.eval_clean_share >= CLEAN_SHARE and (row.train_progress or 0) >= TRAINING_PROGRESS
        )
        is_due = row.iterations >= self._widened_at + LEAST_ITERATIONS
        if not (settings.widen_to and follows and is_due):
            return None
        origin = origin_of(run.model.sources[REWARD_FILE])
        if origin is None or origin.width >= settings.widen_to:
            return None
        width = min(round(origin.width + WIDTH_STEP, 6), settings.widen_to)
        run.replace_reward(
            fitted(run.model, run.tracks, run.record.handling, settings, width=width)
        )
        self._widened_at = row.iterations
        return width
