"""The line of least lap time for one car, by gradient descent from a good first line.

The speed at a point is the least that any corner near it allows, given the distance in which to
brake or speed up. A soft minimum stands in for that, so that the lap time has a gradient.
"""

import numpy as np
from scipy import sparse
from scipy.interpolate import PchipInterpolator
from scipy.optimize import minimize

from tracks.band import Band, shape_of
from tracks.speeds import Limits
from tracks.track import Floats

SOFTNESS = 0.1
"""In (m/s)²."""
STEERING_COST = 0.01
"""Seconds for each squared change of curvature over a metre: wheels take time to turn."""
SMOOTH_METRES = 1.5
STRAYING_COSTS, MARGIN = (30, 300, 3000), 0.001
"""Seconds for each square metre by which a point comes within the margin of the band's edge.
Each round of descent takes the next."""
ITERATIONS = 300


def min_time(band: Band, start: Floats, limits: Limits) -> Floats:
    """Where the line crosses each rung. `start` is the first line."""
    count, widths = len(start), np.abs(band.across) + 1e-9
    waves = 2 * np.pi * np.fft.rfftfreq(count, band.stations[-1] / count)
    gains = 1 / (1 + (waves * SMOOTH_METRES) ** 2)

    def smooth(moves: Floats) -> Floats:
        """Descent finds long, gentle changes only if it works through this filter."""
        return np.fft.irfft(np.fft.rfft(moves) * gains, count)

    def cost(moves: Floats, lap: _SoftLap, straying_cost: float) -> tuple[float, Floats]:
        shares = start + smooth(moves) / widths
        seconds, gradient = lap(shares)
        strayed = (shares - 0.5) * widths
        strayed = np.sign(strayed) * (np.abs(strayed) + MARGIN - widths / 2).clip(0)
        fine = straying_cost * float(strayed @ strayed)
        return seconds + fine, smooth(gradient / widths + 2 * straying_cost * strayed)

    moves, shares, options = np.zeros(count), start, {"maxiter": ITERATIONS, "ftol": 1e-9}
    for straying_cost in STRAYING_COSTS:
        lap = _SoftLap(band, shares, limits)
        moves = minimize(cost, moves, (lap, straying_cost), "L-BFGS-B", jac=True, options=options).x
        shares = (start + smooth(moves) / widths).clip(0, 1)
    return shares


class _SoftLap:
    """The lap time and its gradient. Distances to brake in are taken from the line `near`."""

    def __init__(self, band: Band, near: Floats, limits: Limits) -> None:
        self._band = band
        both_ways = np.r_[-limits.curvatures[:0:-1], limits.curvatures, 1e3]
        speeds = np.r_[limits.speeds[:0:-1], limits.speeds, limits.speeds[-1]]
        self._cornering = PchipInterpolator(np.r_[-1e3, both_ways], np.r_[speeds[-1], speeds])
        lengths = shape_of(band.at(near), band.closed).lengths
        along, count = np.cumsum(lengths) - lengths, len(lengths)
        metres = limits.top_speed**2 / (2 * min(limits.acceleration, limits.braking))
        reach = min(int(metres / lengths.mean()) + 2, count // 2 - 1)
        rows = np.arange(count)[:, None].repeat(2 * reach + 1, axis=1)
        laps, others = np.divmod(rows + np.arange(-reach, reach + 1), count)
        ahead = along[others] + laps * lengths.sum() - along[rows]
        allowance = 2 * np.maximum(ahead * limits.braking, -ahead * limits.acceleration)
        weights = np.exp(-allowance / SOFTNESS) * (band.closed | (laps == 0))
        self._weights = sparse.csr_array((weights.ravel(), (rows.ravel(), others.ravel())))

    def __call__(self, shares: Floats) -> tuple[float, Floats]:
        band = self._band
        shape = shape_of(band.at(shares), band.closed)
        pieces, curvature, lengths = *shape, shape.lengths
        spans = (lengths + np.roll(lengths, 1)) / 2
        corner = self._cornering(curvature)
        tightness = np.exp(-(corner**2) / SOFTNESS)
        nearby = self._weights @ tightness
        speeds = np.sqrt(-SOFTNESS * np.log(nearby / self._weights.sum(axis=1)))
        change = (np.roll(curvature, -1) - curvature) / np.maximum(lengths, 0.05)
        seconds = (spans / speeds).sum() + STEERING_COST * (change**2 * lengths.clip(0.05)).sum()

        # The chain rule, backwards: by_x is the derivative of the seconds by x.
        by_nearby = SOFTNESS * spans / (2 * speeds**3 * nearby)
        by_corner = -2 * corner * tightness / SOFTNESS * (self._weights.T @ by_nearby)
        by_curvature = by_corner * self._cornering(curvature, 1)
        by_curvature += 2 * STEERING_COST * (np.roll(change, 1) - change)
        by_turn = by_curvature / spans
        by_span = 1 / speeds - by_turn * curvature
        by_length = (by_span + np.roll(by_span, -1)) / 2 - STEERING_COST * change**2
        by_piece = (by_length + 1j * (by_turn - np.roll(by_turn, -1)) / lengths) * pieces / lengths
        if not band.closed:
            by_piece[-1] = 0
        by_point = np.roll(by_piece, 1) - by_piece
        return float(seconds), np.asarray((by_point * band.across.conj()).real)
