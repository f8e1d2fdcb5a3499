"""What an evaluation comes back with."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim.jit import Records  # which imports numba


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
