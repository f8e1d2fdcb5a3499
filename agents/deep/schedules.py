"""The learning rate and entropy bonus of a model that gives none of its own.

They count steps, not the budget, so a short run is the start of a longer one.
"""

from typing import NamedTuple

from agents.deep.architecture import Architecture


class Schedule(NamedTuple):
    start: float
    end: float
    halfway_steps: float

    def at(self, steps: float) -> float:
        return self.end + (self.start - self.end) / (1 + (steps / self.halfway_steps) ** 2)


LEARNING_RATES = {
    None: Schedule(3e-3, 1.2e-4, 6e6),
    "compact": Schedule(1.2e-3, 5e-5, 3e6),
    "exact": Schedule(3e-4, 3e-5, 3e6),
}
ENTROPY = Schedule(0.04, 0.008, 5e6)
CAMERA_ENTROPY = Schedule(0.1, 0.006, 2e6)
"""One image shows no speed, so a camera that settles early settles for crawling."""
LOW_ENTROPY = Schedule(0.012, 0.003, 3e6)
"""For continuous actions, and for the narrow gaps beside objects."""


def fine_tuning_steps(architecture: Architecture) -> int:
    """Where inherited weights join the schedules. The first learning rate would undo them."""
    return int(1.5 * LEARNING_RATES[architecture.image].halfway_steps)


def scheduled_lr(steps: float, architecture: Architecture) -> float:
    return LEARNING_RATES[architecture.image].at(steps)


def scheduled_entropy(steps: float, architecture: Architecture) -> float:
    if architecture.head != "categorical" or architecture.sensors.sees_objects:
        return LOW_ENTROPY.at(steps)
    return (CAMERA_ENTROPY if architecture.image else ENTROPY).at(steps)
