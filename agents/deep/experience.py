"""What passes between the process that drives and the process that learns."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from agents.deep.architecture import Choices, Weights
from sim.race.sensors import Observations
from tracks.track import Floats


@dataclass
class Batch:
    """One iteration's steps, indexed [time, car]."""

    observations: Observations
    """One more in time than the rest: the last is where the cars were when the batch was cut."""
    hints: NDArray[np.float32]
    """For the critics, at each of those observations."""
    actions: Choices
    log_probs: NDArray[np.float32]
    rewards: Floats
    ended: NDArray[np.bool_]
    driving: NDArray[np.bool_]
    """False while a car waits for the others to finish their episodes."""
    values: NDArray[np.float32] | None = None
    """PPO's value of each observation, if the driver had it for next to nothing."""


@dataclass
class Demonstration:
    """What a person saw and did, with a row for each step."""

    observations: Observations
    targets: NDArray[np.float32]
    """The odds of each action; or a steering and a speed, each from -1 to 1."""


@dataclass
class LearnerState:
    """All that a learner needs to carry on."""

    weights: Weights
    adam: Weights = field(default_factory=dict)
    reward_scale: float = 0.0
    """The typical return (PPO) or reward (SAC), or 0 before any reward has been seen."""
    schedule_steps: int = 0
    """Steps learned from since the start, or since the reward was last edited."""


@dataclass
class Diagnostics:
    entropy: float
    kl: float | None
    clip_fraction: float | None
    """This and `kl` are PPO's alone."""
    explained_variance: float
    lr: float
