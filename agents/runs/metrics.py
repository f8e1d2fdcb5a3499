"""How a run has done."""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import Field

Count = Annotated[int, Field(ge=0, lt=2**63)]
RACING_CLEAN_SHARE = 2 / 3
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
        is_racing = self.clean_share >= RACING_CLEAN_SHARE
        first = {
            "race": (is_racing, -self.race_lap_s if is_racing else self.progress),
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
class Metrics:
    """A line of a run's metrics.jsonl. Training's figures are means since the line before."""

    steps: Count
    seconds: float
    episodes: Count
    iterations: Count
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
