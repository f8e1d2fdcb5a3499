"""A wash: numbers at places, laid over a map as colours. The app and PNG files draw the same."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from tracks.track import Floats

RAMPS = {
    "heat": ((72, 48, 140), (176, 56, 144), (244, 104, 72), (252, 192, 56), (252, 252, 176)),
    "speed": ((216, 40, 56), (252, 140, 48), (236, 216, 64), (128, 236, 152), (184, 248, 255)),
    "sides": ((255, 168, 56), (184, 116, 72), (108, 108, 120), (64, 136, 200), (120, 208, 255)),
    "exits": ((224, 56, 48), (255, 148, 72), (255, 244, 200)),
}
"""From low to high. Brightness rises along all but `sides`, for terminals without colour."""


class Wash(NamedTuple):
    title: str
    points: Floats
    values: Floats | None = None
    """A cell shows their mean; without them, its count of points."""
    ramp: Literal["heat", "speed", "sides", "exits"] = "heat"
    less: "Wash | None" = None
    """If given, a cell shows the difference from this one."""


class Cells(NamedTuple):
    values: Floats
    """Indexed [row, column], and NaN where there is nothing to show."""
    low: float
    high: float


def cells_of(wash: Wash, project: Callable[[Floats], Floats], size: tuple[int, int]) -> Cells:
    """`project` turns metres into columns and rows, within `size`."""
    values = _binned(wash, project, size)
    if wash.less:
        other = _binned(wash.less, project, size)
        if wash.values is None:  # counts compare as shares, and an empty cell is a count too
            shares = [100 * np.nan_to_num(v) / max(np.nansum(v), 1) for v in (values, other)]
            values = np.where(np.isnan(values) & np.isnan(other), np.nan, shares[0] - shares[1])
        else:
            values = values - other
    shown = values[~np.isnan(values)]
    low, usual, high = np.quantile(shown, [0.01, 0.88, 0.99]).tolist() if len(shown) else [0.0] * 3
    if wash.values is not None and usual > low:  # or a few bonuses would darken all the rest
        high = min(high, low + 1.5 * (usual - low))
    if wash.ramp == "sides":
        low, high = -max(-low, high), max(-low, high)
    return Cells(values, low, high)


def colours_of(shares: Floats, ramp: str) -> Floats:
    """Red, green and blue, for shares from 0 to 1."""
    stops = np.array(RAMPS[ramp], float)
    places = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(shares, places, channel) for channel in stops.T], axis=-1)


def _binned(wash: Wash, project: Callable[[Floats], Floats], size: tuple[int, int]) -> Floats:
    (width, height), (columns, rows) = size, np.floor(project(wash.points)).T
    is_inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    cells = (rows * width + columns)[is_inside].astype(int)
    counts = np.bincount(cells, minlength=width * height).astype(float)
    counts[counts == 0] = np.nan
    if wash.values is not None:
        counts = np.bincount(cells, wash.values[is_inside], width * height) / counts
    return counts.reshape(height, width)
