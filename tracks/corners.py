"""The corners of a racing line."""

from typing import NamedTuple

import numpy as np

from tracks.racing_line import RacingLine

LEAST_CURVATURE = 0.1
APART_METRES = 2.5


class Corner(NamedTuple):
    station: float
    """Of its tightest point."""
    curvature: float
    """There; positive to the left."""


def corners_of(line: RacingLine) -> list[Corner]:
    """The tightest first. Each is a peak of curvature, with none higher on that side near it."""
    curvature = line.shape.curvature
    size = np.abs(curvature)
    is_peak = (size > LEAST_CURVATURE) & (size >= np.roll(size, 1)) & (size >= np.roll(size, -1))
    peaks = np.flatnonzero(is_peak)[np.argsort(-size[is_peak], kind="stable")]
    corners, is_taken = [], np.zeros(len(size), bool)
    for peak in peaks:
        if not is_taken[peak]:
            corners.append(Corner(float(line.stations[peak]), float(curvature[peak])))
            is_near = (
                np.abs(line.track.metres_between(line.stations, line.stations[peak])) < APART_METRES
            )
            is_taken |= is_near & (curvature * curvature[peak] > 0)
    return corners
