"""What a trainer or a race tells whoever watches it, and what it can be told."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from agents.deep.architecture import Weights
from sim.race.sensors import Images, Readings
from tracks.track import Floats

if TYPE_CHECKING:
    from sim.jit import Records  # which imports numba

FLAT_OUT = math.inf
LIVE_PACE = 3.0
"""Up to this pace every step is filmed. Beyond it no eye could follow, so the film is a series
of clips, each to be played at this pace."""
CLIP_STEPS = 120
FILMED_CARS = 48
RACING_PROGRESS = 90.0
"""Below this, progress outranks time, or a careful driver would lose to its own reckless youth."""


class Score(NamedTuple):
    """A checkpoint's result in the evaluation made during training."""

    progress: float
    clean_share: float
    lap_s: float | None
    """The mean over the laps that were finished."""
    race_lap_s: float = math.inf
    """The time driven and the penalties earned, for each lap's worth of progress."""
    reward: float = 0.0
    """An episode's mean, if checkpoints are ranked by it."""

    def rank(self, metric: str) -> tuple[float, ...]:
        quickness = -(self.lap_s or math.inf)
        first = {
            "race": (min(self.progress, RACING_PROGRESS), -self.race_lap_s),
            "progress": (),
            "reward": (self.reward,),
            "laptime": (self.clean_share, quickness),
        }
        return *first[metric], self.progress, quickness

    def __str__(self) -> str:
        if self.clean_share == 1:
            return f"{self.lap_s:.2f} s"
        if self.clean_share >= 0.5:
            return f"{self.lap_s:.2f} s, {min(self.clean_share, 0.99):.0%} clean"
        return f"{min(self.progress, 99):.0f}% of a lap"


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


class Preparing(NamedTuple):
    stage: str
    share: float


@dataclass(frozen=True)
class Printed:
    lines: list[str]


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
class Metrics:
    """A line of a run's metrics.jsonl. Training's figures are means since the line before."""

    steps: int
    seconds: float
    episodes: int
    iterations: int
    train_progress: float | None
    train_reward: float | None
    train_lap_s: float | None
    eval_progress: float
    eval_clean_share: float
    eval_lap_s: float | None
    is_best: bool
    entropy: float
    kl: float | None
    clip_fraction: float | None
    explained_variance: float
    lr: float
    action_shares: list[float]
    most_exits_waypoint: int | None
    components: dict[str, float]
    """The mean for a step of each that the reward names."""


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


@dataclass
class Trial:
    start: float
    """Where it started, as a share of the lap."""
    finished: bool = False
    progress: float = 0.0
    """In percent of all its laps."""
    total_s: float = 0.0
    lap_s: list[float] = field(default_factory=list)
    clean_laps: int = 0
    off_track: int = 0
    crashes: int = 0
    resets: int = 0


@dataclass(frozen=True)
class Raced:
    trials: list[Trial]
    steps: "Records"
    """Those of the first trial, as `reels.STEP`."""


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
