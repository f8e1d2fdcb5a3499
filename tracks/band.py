"""The part of a road that a racing line may use, as rungs laid across it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracks.track import Floats, Track

Points = NDArray[np.complex128]
"""x + iy, in which a turn is a division."""

SPACING = 0.15
DEFAULT_WIDTH = 0.6
MAX_RUNGS = 8000
"""A longer track has them further apart than SPACING."""


class Shape(NamedTuple):
    """Of a line, at each of its points."""

    pieces: Points
    """To the next point. An open line's last has next to no length."""
    curvature: Floats
    """1 / radius, positive to the left."""

    @property
    def lengths(self) -> Floats:
        return np.abs(self.pieces)


class Band(NamedTuple):
    """A line crosses each rung at a share from 0, its right end, to 1. No rung is repeated."""

    stations: Floats
    right: Points
    across: Points
    closed: bool

    def at(self, shares: Floats) -> Points:
        return np.asarray(self.right + shares * self.across)

    def only(self, rungs: NDArray[np.intp]) -> "Band":
        return Band(self.stations[rungs], self.right[rungs], self.across[rungs], self.closed)


def band_of(track: Track, width: float) -> Band:
    """The middle `width` of the road, as a share of it."""
    stations = _rung_stations(track)
    centre, left, right = (
        as_points(track.sample(line, stations)) for line in (track.centre, *track.edges)
    )
    band = Band(stations, centre + width * (right - centre), width * (left - right), track.closed)
    return band.only(_apart(band))


def shape_of(points: Points, closed: bool) -> Shape:
    pieces = np.roll(points, -1) - points
    if not closed:
        pieces[-1] = pieces[-2] * 1e-9
    before = np.roll(pieces, 1)
    curvature = 2 * np.angle(pieces * before.conj()) / (np.abs(pieces) + np.abs(before))
    curvature[0] *= closed
    return Shape(pieces, curvature)


def as_points(rows: Floats) -> Points:
    return np.asarray(rows[..., 0] + 1j * rows[..., 1])


def as_rows(points: Points) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def _apart(band: Band) -> NDArray[np.intp]:
    """Inside a sharp corner, rungs meet at one point. Keep one of those."""
    ends = list(zip(band.right.tolist(), (band.right + band.across).tolist(), strict=True))
    least = float(np.median(np.diff(band.stations))) / 4

    def is_clear(one: int, other: int) -> bool:
        return all(abs(a - b) >= least for a, b in zip(ends[one], ends[other], strict=True))

    kept = [0]
    for rung in range(1, len(ends)):
        if is_clear(kept[-1], rung) and is_clear(rung, 0):
            kept.append(rung)
    return np.array(kept if len(kept) >= len(ends) / 4 else range(len(ends)))


def _rung_stations(track: Track) -> Floats:
    """Through the waypoints, so that a line between two rungs cuts no corner of the band."""
    spacing = max(min(SPACING, track.length / 32), track.length / MAX_RUNGS)
    kept = [0.0]
    for station in track.stations[track.stations < track.length - spacing / 2].tolist():
        if station - kept[-1] >= spacing / 2:
            kept.append(station)
    corners = np.array([*kept, track.length])
    rungs = np.r_[0, np.maximum((np.diff(corners) / spacing).round(), 1).cumsum()]
    return np.asarray(np.interp(np.arange(rungs[-1] + (not track.closed)), rungs, corners))
