"""Scores for the last car on a race's grid."""

import numpy as np

from agents.racing.messages import Finished
from agents.racing.results import Result

SMOOTH_LAP_SECONDS = 16.0
"""Crawling is smooth, and proves nothing."""


def _own(finished: Finished) -> Result:
    return max(finished.results, key=lambda result: result.grid)


def total(finished: Finished) -> float | None:
    return _own(finished).total_s


def place(finished: Finished) -> float | None:
    return _own(finished).place if _own(finished).finished else None


def resets(finished: Finished) -> float | None:
    return _own(finished).resets if _own(finished).finished else None


def jerk(finished: Finished) -> float | None:
    """The mean change of steering in a step, in degrees, unless the laps were slow."""
    own = _own(finished)
    if not own.total_s or own.total_s > SMOOTH_LAP_SECONDS * finished.plan.laps:
        return None
    moments = finished.recording.raced(own.grid)
    return float(np.abs(np.diff(moments["steering_angle"][moments["penalty_left"] == 0])).mean())
