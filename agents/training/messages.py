"""What a trainer tells whoever watches it, and what it can be told."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from agents.deep.architecture import Weights
from agents.runs.metrics import Score
from sim.race.sensors import Images, Readings
from tracks.track import Floats

FLAT_OUT = math.inf
LIVE_PACE = 3.0
"""Up to this pace every step is filmed. Beyond it no eye could follow, so the film is a series
of clips, each to be played at this pace."""
CLIP_STEPS = 120
FILMED_CARS = 48


@dataclass(frozen=True)
class Pace:
    """Simulated seconds for each real one. 0 pauses."""

    times: float


@dataclass(frozen=True)
class Follow:
    """Film what this one of the filmed cars sees."""

    car: int


class WhoDrives:
    """Answered with Driving, even during a pause."""


class Driving(NamedTuple):
    """The weights that the fleet is driving with, and the steps that they were learned from."""

    weights: Weights
    steps: int


class Sight(NamedTuple):
    """What one car's camera shows, and how much each pixel of it matters to the policy."""

    car: int
    image: Images
    saliency: Readings


@dataclass(frozen=True)
class Frame:
    """One step of up to FILMED_CARS cars on the first track."""

    step: int
    table: Floats
    """A row for each car, with the columns of FRAME_FIELDS and then its reward."""
    readings: Readings
    scans: Readings
    """The lidar's metres, if there is one."""
    objects: Floats
    """The x, y and yaw of each car's own boxes or bots."""
    sight: Sight | None


FRAME_FIELDS = (
    "centre_x",
    "centre_y",
    "yaw",
    "velocity",
    "steering_angle",
    "speed",
    "progress",
    "episode",
)


@dataclass(frozen=True)
class Progress:
    steps: int
    seconds: float
    episodes: int
    share: float | None
    """Of the budget, if there is one."""


@dataclass(frozen=True)
class Widened:
    """The curriculum has rewritten the reward's line for this share of the road."""

    width: float


@dataclass(frozen=True)
class Exits:
    """Where cars have lately left the road or crashed: rows of x and y."""

    places: Floats


@dataclass(frozen=True)
class NewBest:
    score: Score
    path: Floats
    """A lap of the first track, as x, y and yaw at each step."""


@dataclass(frozen=True)
class Summary:
    run: str
    steps: int
    seconds: float
    steps_per_second: float
    first_lap_seconds: float | None
    stopped_because: str
    episodes: int
    best_progress: float | None
    best_lap_s: float | None
    best_steps_back: int
    best_iterations_back: int
    converged: bool
    device: str
