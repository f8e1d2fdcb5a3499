"""How fast training is let run, for the sake of watching it."""

from agents.training.messages import FLAT_OUT, LIVE_PACE
from sim.race.rules import STEPS_PER_SECOND

PACES = (1.0, 2.0, LIVE_PACE, 6.0, 12.0, 25.0, 50.0, FLAT_OUT)


def pace_for(steps_a_second: float) -> float:
    """The slowest at which each car takes so many."""
    return next(pace for pace in PACES if pace * STEPS_PER_SECOND >= steps_a_second)


class Pacing:
    def __init__(self, pace: float = LIVE_PACE) -> None:
        self.pace, self.paused = pace, False

    @property
    def now(self) -> float:
        return 0.0 if self.paused else self.pace

    def follow(self, times: float) -> None:
        """Take up another's `now`."""
        self.pace, self.paused = times or self.pace, not times

    def act(self, action: str) -> None:
        """pause, flat_out, faster or slower."""
        self.paused = action == "pause" and not self.paused
        if action == "flat_out":
            self.pace = LIVE_PACE if self.pace == FLAT_OUT else FLAT_OUT
        elif action != "pause":
            index = PACES.index(self.pace) + (1 if action == "faster" else -1)
            self.pace = PACES[min(max(index, 0), len(PACES) - 1)]

    def __str__(self) -> str:
        return (
            "paused" if self.paused else "flat out" if self.pace == FLAT_OUT else f"{self.pace:g}×"
        )
