"""The corners of a racing line."""

from typing import NamedTuple

import numpy as np

from tracks.racing_line import RacingLine

LEAST_CURVATURE = 0.1


class Corner(NamedTuple):
    station: float
    """Of its tightest point."""
    curvature: float
    """There; positive to the left."""


def corners_of(line: RacingLine) -> list[Corner]:
    """The tightest first. Each is a stretch that turns one way."""
    curvature = line.shape.curvature
    side = np.sign(curvature) * (np.abs(curvature) > LEAST_CURVATURE)
    stretches = np.cumsum(side != np.roll(side, 1))
    if line.track.closed and stretches[-1]:
        stretches %= stretches[-1]  # one may span the start line
    tightest_first = np.argsort(-np.abs(curvature), kind="stable")
    apexes = tightest_first[np.sort(np.unique(stretches[tightest_first], return_index=True)[1])]
    return [Corner(float(line.stations[i]), float(curvature[i])) for i in apexes if side[i]]
