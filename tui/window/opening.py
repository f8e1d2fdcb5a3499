"""Open the window, and what passes between it and its owner."""

from dataclasses import dataclass

from agents.processes.job import Job
from agents.racing.messages import Finished
from agents.racing.plan import RacePlan
from agents.runs.run import Run


class Opened:
    """The window's first message."""


@dataclass(frozen=True)
class NoDisplay:
    """Its only one, if it cannot open."""

    why: str

    def __str__(self) -> str:
        return f"There is no display for a window ({self.why}), so this stays in the terminal."


def open_race_window(race: RacePlan | Finished) -> Job:
    """To drive a race, or watch one. The job sends Finished at the end of each that is driven."""
    return Job({}, "tui.window.race:serve", race)


def open_training_window(run: Run, pace: float) -> Job:
    """Send it what the trainer says. Pace goes both ways."""
    return Job({}, "tui.window.training:serve", run, pace)
