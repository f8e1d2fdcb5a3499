"""Dress a track as flat polygons in metres, for any camera to draw."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.render import palette
from sim.render.palette import Colour
from tracks.track import Floats, Track, leftward

SLAB = 0.25
"""Metres of road in one polygon."""
KERB_CURVATURE, SAND_CURVATURE = 0.22, 0.45
MAX_TREES = 900


class Layer(NamedTuple):
    polygons: Floats
    """Indexed [polygon, corner, x or y]."""
    colours: list[Colour]


def ground(track: Track, paint_width: float, dashed: bool) -> list[Layer]:
    """From the bottom up. Distant views widen the paint so that it still shows,
    and leave out the dashes, which would pass for cars."""
    stations = np.linspace(0, track.length, max(round(track.length / SLAB / 8), 1) * 8 + 1)
    centre, left, right = (track.sample(line, stations) for line in (track.centre, *track.edges))
    out = leftward(centre)
    bend = track.curvature((stations[:-1] + stations[1:]) / 2)
    slab = np.arange(len(bend))

    def band(
        one: Floats, other: Floats, colours: Sequence[Colour], period: int = 1,
        where: NDArray[np.bool_] | None = None,
    ) -> Layer:  # fmt: skip
        kept = slab if where is None else slab[where]
        quads = np.stack([one[kept], one[kept + 1], other[kept + 1], other[kept]], axis=1)
        return Layer(quads, [colours[index // period % len(colours)] for index in kept])

    verges, traps, kerbs, lines = [], [], [], []
    for border, side in ((left, 1), (right, -1)):
        verges.append(band(border, border + side * out * 0.8, palette.VERGES, period=4))
        outside = np.convolve(bend * -side > SAND_CURVATURE, np.hanning(9) / 4, "full")[2:-5]
        depth = np.minimum(outside, 1)[:, None] * 0.65
        traps.append(
            band(border, border + side * out * depth, [palette.SAND], where=outside[1:] > 0)
        )
        kerb = border + side * out * max(0.13, 1.3 * paint_width)
        stripe = 1 if paint_width < 0.1 else 2
        kerbs.append(band(border, kerb, palette.KERBS, stripe, np.abs(bend) > KERB_CURVATURE))
        lines.append(band(border, border + side * out * paint_width, [palette.PAINT]))
    road = band(left, right, palette.ASPHALT, period=4)
    dashes = band(
        centre + out * 0.018, centre - out * 0.018, [palette.DASH], where=(slab % 4 == 2) & dashed
    )
    start = _start_line(left[0], right[0], max(0.11, 1.3 * paint_width))
    return [*verges, *_pond_layers(track), *traps, *lines, *kerbs, road, dashes, start]


def trees(track: Track) -> Floats:
    """Rows of x, y and the radius of the crown. A track always gets the same ones."""
    rng = np.random.default_rng(len(track.centre))
    count = min(int(track.length * 4), MAX_TREES)
    spots = track.sample(track.centre, rng.random(count) * track.length)
    spots += rng.normal(0, 3.2, (count, 2))
    radii = rng.uniform(0.26, 0.48, count)
    clear = _room(track, spots) > radii + 0.85
    if pond := _pond(track):
        clear &= np.linalg.norm(spots - pond[0], axis=1) > pond[1] * 1.1 + radii
    return np.column_stack([spots, radii])[clear]


def _room(track: Track, spots: Floats) -> Floats:
    """Roughly how far each spot is from the road's edge."""
    road = track.sample(
        track.centre, np.linspace(0, track.length, min(int(track.length * 3), 2000))
    )
    gaps = np.abs((spots @ [1, 1j])[:, None] - road @ [1, 1j])
    return np.asarray(gaps.min(axis=1) - track.width / 2)


@lru_cache(maxsize=1)  # the ground and the trees both ask
def _pond(track: Track) -> tuple[Floats, float] | None:
    """The middle and radius of a pond in the widest part of the infield, if one fits."""
    if not track.closed:
        return None
    road = track.sample(track.centre, np.linspace(0, track.length, 200)) @ [1, 1j]
    spots = np.random.default_rng(0).uniform(track.centre.min(0), track.centre.max(0), (700, 2))
    bearings = road - (spots @ [1, 1j])[:, None]
    infield = np.abs(np.angle(bearings[:, 1:] / bearings[:, :-1]).sum(axis=1)) > np.pi
    room = _room(track, spots) * infield
    radius = min(float(room.max()) - 0.6, 4.0)
    return (spots[room.argmax()], radius) if radius > 0.7 else None


def _pond_layers(track: Track) -> list[Layer]:
    if not (pond := _pond(track)):
        return []
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    wobble = 0.92 + 0.09 * np.cos(2 * angles) + 0.06 * np.sin(3 * angles + 1)
    shore = np.column_stack([np.cos(angles), np.sin(angles)]) * wobble[:, None]
    rings = np.array([pond[0] + shore * (pond[1] - inset) for inset in (0, 0.12, 0.34)])
    return [Layer(rings, [palette.SAND, palette.SHALLOWS, palette.WATER])]


def _start_line(left: Floats, right: Floats, square: float) -> Layer:
    count = max(round(float(np.linalg.norm(right - left)) / square), 2)
    across = (right - left) / count
    ahead = np.array([-across[1], across[0]])
    outline = np.array([0 * across, across, across + ahead, ahead])
    cells = [(column, row) for column in range(count) for row in (-1, 0)]
    return Layer(
        np.array([left + column * across + row * ahead + outline for column, row in cells]),
        [palette.CHEQUERS[(column + row) % 2] for column, row in cells],
    )
