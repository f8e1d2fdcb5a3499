"""A road: its centre line and two borders, in metres and in driving order."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

DIFFICULTIES = ("easy", "medium", "hard")


@dataclass(frozen=True, eq=False)
class Track:
    """Rows keep the file's numbering, repeats included. A circuit's last row equals its first."""

    name: str
    centre: Floats
    left: Floats
    right: Floats
    note: str = ""
    """What was done to the file to make it drivable, in words for the user."""
    is_endless: bool = False
    """It stands for an endless supply of generated circuits."""

    @cached_property
    def stations(self) -> Floats:
        """Each waypoint's distance from the first, along the centre line."""
        return distances_along(self.centre)

    @property
    def length(self) -> float:
        return float(self.stations[-1])

    @property
    def closed(self) -> bool:
        return bool((self.centre[0] == self.centre[-1]).all())

    @cached_property
    def abreast(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """For each waypoint, the nearest row of the left border and of the right.

        Usually its own, but in some files the borders run a metre ahead or behind.
        """
        rows = np.arange(len(self.centre))
        skew = 2 * np.linalg.norm(self.left - self.right, axis=1).max()
        shifts = _shifts_within(skew, self.stations)
        near = rows[:, None] + shifts[np.abs(shifts).argsort(kind="stable")]
        near = near % rows[-1] if self.closed else near.clip(0, rows[-1])
        left, right = (
            near[rows, np.linalg.norm(border[near] - self.centre[:, None], axis=2).argmin(axis=1)]
            for border in (self.left, self.right)
        )
        return left, right

    @cached_property
    def edges(self) -> tuple[Floats, Floats]:
        """The left and right border points abreast of each waypoint."""
        return self.left[self.abreast[0]], self.right[self.abreast[1]]

    @cached_property
    def width(self) -> float:
        return float(np.median(np.linalg.norm(self.edges[0] - self.edges[1], axis=1)))

    @property
    def direction(self) -> str:
        if not self.closed:
            return "open"
        return (
            "anticlockwise" if cross(self.centre[:-1], self.centre[1:]).sum() > 0 else "clockwise"
        )

    @cached_property
    def difficulty(self) -> str:
        """From the squared curvature summed over a lap, per metre of width."""
        stations = np.linspace(0, self.length, max(round(self.length / 0.25), 2))
        bending = float(np.square(self.curvature(stations)).mean() * self.length / self.width)
        return DIFFICULTIES[int(np.searchsorted([5, 14], bending))]

    @cached_property
    def digest(self) -> str:
        """The same for the same road, to the millimetre, whatever it is called."""
        millimetres = np.floor(np.array([self.centre, self.left, self.right]) * 1000 + 1 / np.pi)
        return hashlib.sha256(millimetres.astype("<i8").tobytes()).hexdigest()[:16]

    @property
    def summary(self) -> str:
        return (
            f"{self.length:,.1f} m long · {self.width:.2f} m wide · {self.difficulty} · "
            f"{self.direction} · {len(self.centre):,} waypoints"
        )

    def sample(self, line: Floats, stations: Floats) -> Floats:
        """The points of `line` (the centre or an edge) that lie abreast of these stations."""
        if self.closed:
            stations = stations % self.length
        return np.stack([np.interp(stations, self.stations, axis) for axis in line.T], axis=-1)

    def across(self, stations: Floats, sides: Floats) -> Floats:
        """Points on the road, whose side runs from -1 at the right edge to 1 at the left."""
        centre, left, right = (self.sample(line, stations) for line in (self.centre, *self.edges))
        edge = np.where(sides[..., None] > 0, left, right)
        return np.asarray(centre + np.abs(sides)[..., None] * (edge - centre))

    def curvature(self, stations: Floats, span: float = 0.5) -> Floats:
        """1 / radius, positive to the left, measured over `span` metres either way."""
        behind, here, ahead = (self.sample(self.centre, stations + d) for d in (-span, 0, span))
        into, out = here - behind, ahead - here
        return np.asarray(np.arctan2(cross(into, out), (into * out).sum(axis=-1) + 1e-12) / span)

    def waypoint_at(self, station: float, is_reversed: bool = False) -> int:
        """The nearest, in the file's numbering even if the station is of the reversed route."""
        station = self.length - station if is_reversed else station
        return int(np.abs(self.metres_between(self.stations, station)).argmin())

    def metres_between(self, start: Floats | float, end: Floats | float) -> Floats:
        """From one station to another, the short way round a circuit. Negative is backwards."""
        gap = np.subtract(end, start)
        half = self.length / 2
        return np.asarray((gap + half) % self.length - half if self.closed else gap)

    def driven(self, is_reversed: bool) -> "Track":
        return self.reversed() if is_reversed else self

    def reversed(self) -> "Track":
        return replace(self, centre=self.centre[::-1], left=self.right[::-1], right=self.left[::-1])


def cross(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def distances_along(line: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1))])


def leftward(centre: Floats) -> Floats:
    """The unit vector that points across the road to the left, at each waypoint."""
    ends = (centre[-2], centre[1]) if (centre[0] == centre[-1]).all() else (centre[0], centre[-1])
    padded = np.vstack([ends[0], centre, ends[1]])
    along = padded[2:] - padded[:-2]
    size = np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-12)
    return np.asarray(np.column_stack([-along[:, 1], along[:, 0]]) / size)


def from_centre_line(
    name: str, centre: Floats, to_left: Floats | float, to_right: Floats | float
) -> Track:
    across = leftward(centre)
    return Track(name, centre, _border(centre, across, to_left), _border(centre, -across, to_right))


def _shifts_within(metres: float, stations: Floats) -> NDArray[np.intp]:
    """Row offsets that span this distance either way: all of them, or 81 if they are dense."""
    rows = min(int(metres * len(stations) / stations[-1]), len(stations) // 4)
    return np.unique(np.linspace(-rows, rows, 81).round().astype(np.intp))


def _border(centre: Floats, outward: Floats, reach: Floats | float) -> Floats:
    """Offset the centre line. Inside a corner tighter than `reach`, cut off the loop that forms."""
    reaches = np.broadcast_to(reach, len(centre))
    border: Floats = centre + outward * reaches[:, None]
    stations = distances_along(centre)
    on_the_road = np.zeros(len(centre), bool)
    for shift in _shifts_within(3 * reaches.max(), stations):
        gap = np.linalg.norm(border - np.roll(centre, shift, axis=0), axis=1)
        on_the_road |= gap < 0.97 * np.minimum(reaches, np.roll(reaches, shift))
    on_the_road[[0, -1]] = False
    kept = ~on_the_road
    return np.column_stack([np.interp(stations, stations[kept], axis) for axis in border[kept].T])
