"""What a race's worker is told, and what it answers. A RacePlan starts one."""

from dataclasses import dataclass
from typing import NamedTuple

from agents.racing.ghost import BestLaps
from agents.racing.plan import Assist, Entrant, RacePlan
from agents.racing.results import Result, results_of
from sim.race.recording import Moments, Recording
from tracks.racing_line import RacingLine
from tracks.track import Floats


class Order(NamedTuple):
    """The player's command for one step. It is answered with Stepped."""

    steering_angle: float
    speed: float
    assists: Assist


class Restart:
    """Answered with Started."""


class RunOut:
    """Drive the rest of the race with no player. Answered with Finished."""


@dataclass(frozen=True)
class Started:
    entrants: list[Entrant]
    """The plan's, less a ghost that has no lap to drive yet."""
    recording: Recording
    best: BestLaps | None
    line: RacingLine | None


class Stepped(NamedTuple):
    moments: Moments
    objects: Floats


@dataclass(frozen=True)
class Finished:
    plan: RacePlan
    recording: Recording

    @property
    def results(self) -> list[Result]:
        return results_of(self.plan, self.recording)


@dataclass(frozen=True)
class Unrecorded:
    """The records could not be read or written. The race goes on without them."""

    why: str

    def __str__(self) -> str:
        return self.why
