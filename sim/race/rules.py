"""DeepRacer's rule book, as data. `referee` applies it."""

from enum import IntEnum
from typing import NamedTuple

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
    REVERSED = 4
    IMMOBILIZED = 5
    TIME_UP = 6
    PAUSE = 7
    PARK = 8


class Rules(NamedTuple):
    """The defaults are those of training: one lap, and any failure ends the episode."""

    laps: int = 1
    resets: int = 0
    off_track_penalty: float = 5.0
    start_offset: float = 0.0
    start_advance: float = 0.05
    reverse_direction: bool = False
    alternate_direction: bool = False
    jitter: float = 0.02
    immobile_steps: int = 15


RACE_RESETS = 100
