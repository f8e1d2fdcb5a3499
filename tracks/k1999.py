"""K1999 (Rémi Coulom, 2002): move each point until its curvature is the mean of its neighbours'.

As in the original, coarse lines come first, since a change crosses only one point in a sweep.
Here all points move at once, a small way and with momentum, so that NumPy does the sweeping.
"""

import numpy as np

from tracks.band import Band, Points
from tracks.track import Floats

COARSEST_METRES, FEWEST_POINTS = 1.5, 12
SWEEPS = 400
TENSION = 0.06
"""Per square metre, a point wants this share less than the mean. That draws the line a little
taut, which is quicker for a car that is flat out in gentle bends."""
STRIDE, MOMENTUM = 0.3, 0.97
"""A point goes this share of the way. Much more, and neighbours would overshoot each other."""


def k1999(band: Band) -> Floats:
    """Where the line crosses each rung."""
    count, stations = len(band.stations), band.stations
    gap = 1
    while gap * stations[-1] / count < COARSEST_METRES / 2 and count // gap >= 2 * FEWEST_POINTS:
        gap *= 2
    shares = np.full(count, 0.5)
    while gap and band.across.any():
        spread = np.linspace(0, count - (not band.closed), count // gap, not band.closed)
        rungs = spread.round().astype(np.intp)
        settled = _settle(band.only(rungs), shares[rungs])
        shares = np.interp(np.arange(count), rungs, settled, period=count if band.closed else None)
        gap //= 2
    return shares


def _settle(band: Band, shares: Floats) -> Floats:
    around = np.arange(-2, len(shares) + 2)
    around = around % len(shares) if band.closed else around.clip(0, len(shares) - 1)
    before = shares
    for _ in range(SWEEPS):
        ahead = (shares + MOMENTUM * (shares - before)).clip(0, 1)
        moves = _moves(band.at(ahead)[around], band.across)
        if not band.closed:
            moves[[0, -1]] = 0
        before, shares = shares, (ahead + STRIDE * moves).clip(0, 1)
    return shares


def _moves(points: Points, across: Points) -> Floats:
    """The share of its rung that would give each point the mean curvature of its neighbours.

    `points` has two more at each end.
    """
    pieces = points[1:] - points[:-1]
    lengths = np.abs(pieces) + 1e-9
    spans = lengths[:-1] + lengths[1:]
    curvature = 2 * np.angle(pieces[1:] * pieces[:-1].conj()) / spans
    behind, ahead = lengths[1:-2], lengths[2:-1]
    nearness = ahead / spans[1:-1]
    wanted = nearness * curvature[:-2] + (1 - nearness) * curvature[2:]
    wanted *= 1 - TENSION * np.minimum(behind * ahead, COARSEST_METRES**2)
    per_metre = 2 * (
        1 / (behind * ahead)
        + nearness / (behind * spans[:-2])
        + (1 - nearness) / (ahead * spans[2:])
    )
    return np.asarray((curvature[1:-1] - wanted) / (per_metre * np.abs(across) + 1e-9))
