"""DeepRacer's rule book, as data. `referee` applies it."""

from enum import IntEnum
from typing import Any, NamedTuple

STEPS_PER_SECOND = 15
STEP_SECONDS = 1 / STEPS_PER_SECOND
MAX_STEPS = 100_000
REVERSING_STEPS = 15
IMMOBILE_METRES = 0.0003


class Status(IntEnum):
    PREPARE = 0
    IN_PROGRESS = 1
    LAP_COMPLETE = 2
    OFF_TRACK = 3
    CRASHED = 4
    REVERSED = 5
    IMMOBILIZED = 6
    TIME_UP = 7
    PAUSE = 8
    PARK = 9


def calls_the_reward(statuses: Any) -> Any:
    """For an array of them: every step does, except an episode's first and those spent waiting."""
    return (statuses != Status.PREPARE.value) & (statuses < Status.PAUSE.value)


class Traffic(NamedTuple):
    """The boxes or bots on the road. `traffic` sets them out and moves them."""

    objects: int = 0
    are_bots: bool = False
    are_car_sized: bool = False
    gap_metres: float = 2.0
    gap_laps: float = 0.0
    """The least distance from one to the next is the sum of these two."""
    randomized: bool = False
    places: Any = ()
    """If given, a row for each: its share of the lap, and 1 for the inner lane or -1."""
    speed: float = 0.0
    changes_lane: bool = False
    least_lane_seconds: float = 3.0
    most_lane_seconds: float = 5.0
    lane_change_metres: float = 1.0
    bot_penalty: float = 5.0
    reset_behind: float = 1.0


class Rules(NamedTuple):
    """The defaults are those of training: one lap, and any failure ends the episode."""

    laps: int = 1
    resets: int = 0
    off_track_penalty: float = 5.0
    collision_penalty: float = 5.0
    rolling_laps: bool = True
    start_offset: float = 0.0
    start_advance: float = 0.05
    reverse_direction: bool = False
    alternate_direction: bool = False
    step_seconds: float = STEP_SECONDS
    jitter: float = 0.02
    immobile_steps: int = 15
    varied_light: bool = False
    traffic: Traffic = Traffic()
