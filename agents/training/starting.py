"""Start training a run. The app and the command line both come through here."""

from agents.processes.job import Job
from agents.runs.checkpoint import Tally
from agents.runs.run import Budget, Run
from agents.training.messages import FLAT_OUT
from tracks.validation import validated

DEFAULT_STEPS = 5_000_000


def plan_budget(
    run: Run, steps: int | None = None, seconds: float | None = None, open_ended: bool = False
) -> Budget:
    """`steps` or `seconds` more; else the rest of an unfinished budget; else the model's own."""
    has_trained = run.checkpoint_path("last").exists()
    so_far = run.checkpoint("last").tally if has_trained else Tally()
    asked = validated(Budget, {"steps": steps, "seconds": seconds})
    if not asked.shares(so_far):
        if not open_ended and max(run.record.budget.shares(so_far).values(), default=1) < 1:
            return run.record.budget
        if episodes := run.record.settings.term_cond_max_episodes:
            return Budget(episodes=episodes + so_far.episodes * (so_far.episodes >= episodes))
        asked = (
            Budget()
            if open_ended or run.record.settings.stop_when_converged
            else Budget(steps=DEFAULT_STEPS)
        )
    return Budget(**{name: more + getattr(so_far, name) for name, more in asked if more})


def start_training(run: Run, budget: Budget, pace: float = FLAT_OUT, film: bool = False) -> Job:
    """The job sends the messages of `agents.training.messages`, and accepts a Pace."""
    function = "agents.training.trainer_process:serve"
    return Job(run.model.sources, function, run.folder, budget, pace, film, saves=True)
