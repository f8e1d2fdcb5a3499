"""A track's road and paint as flat polygons, small enough for the camera to skip most of them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from sim.jit import Records
from tracks.track import Floats, Track

SKY, GRASS, ASPHALT, EDGE_LINE, DASH = 175.0, 118.0, 58.0, 240.0, 185.0
LINE_WIDTH = 0.06
DASH_WIDTH, DASH_LENGTH, DASH_PERIOD = 0.04, 0.15, 0.35
TILE = 4.0
TOLERANCE = 0.006
ROAD_SIGHT, DASH_SIGHT = 12.0, 4.0
"""Beyond these distances, the road is within a pixel of the horizon and a dash is a speck."""

POLYGON = np.dtype(
    [
        *((name, "f8") for name in ("x", "y", "radius", "sight")),
        ("grey", "f8"),  # added to what lies under it, or taken off if its corners run clockwise
        ("first", "i4"),
        ("count", "i4"),
    ]
)


class Markings(NamedTuple):
    starts: NDArray[np.intp]
    """Track t has the polygons from starts[t] up to starts[t + 1]."""
    polygons: Records
    corners: Floats


def markings_of(tracks: Sequence[Track]) -> Markings:
    polygons, corners = zip(*map(_painted, tracks), strict=True)
    joined = np.concatenate(polygons)
    joined["first"] = joined["count"].cumsum() - joined["count"]
    return Markings(np.cumsum([0, *map(len, polygons)]), joined, np.concatenate(corners))


@lru_cache(maxsize=64)
def _painted(track: Track) -> tuple[Records, Floats]:
    outline = shapely.Polygon(np.vstack([track.left, track.right[::-1]]))
    road = shapely.make_valid(outline, method="structure", keep_collapsed=False)
    road = road.buffer(1e-6, join_style="mitre").simplify(TOLERANCE)  # with no seam at the start
    asphalt = road.buffer(-LINE_WIDTH, join_style="mitre").simplify(TOLERANCE)
    starts = np.arange(0, track.length - DASH_LENGTH, DASH_PERIOD)
    ends = track.sample(track.centre, starts[:, None] + [0, DASH_LENGTH])
    dashes = shapely.buffer(shapely.linestrings(ends), DASH_WIDTH / 2, cap_style="flat")

    tables, corners = [], []
    for shapes, grey, sight in (
        (_tiled(road), EDGE_LINE - GRASS, ROAD_SIGHT),
        (_tiled(asphalt), ASPHALT - EDGE_LINE, ROAD_SIGHT),
        (dashes, DASH - ASPHALT, DASH_SIGHT),
    ):
        rings = shapely.get_rings(shapely.orient_polygons(shapely.get_parts(shapes)))
        low, high = np.hsplit(shapely.bounds(rings), 2)
        table = np.zeros(len(rings), POLYGON)
        table["x"], table["y"] = (low + high).T / 2
        table["radius"] = np.linalg.norm(high - low, axis=1) / 2
        table["sight"], table["grey"] = sight, grey
        table["count"] = shapely.get_num_coordinates(rings)
        tables.append(table)
        corners.append(shapely.get_coordinates(rings))
    return np.concatenate(tables), np.concatenate(corners)


def _tiled(shape: shapely.Geometry) -> list[shapely.Geometry]:
    """Halved again and again, so that the work grows with the road and not with its field."""
    if shape.is_empty:
        return []
    west, south, east, north = shape.bounds
    if max(east - west, north - south) <= TILE:
        return [shape]
    halves = [west, south, east, north], [west, south, east, north]
    axis = int(north - south > east - west)
    halves[0][axis + 2] = halves[1][axis] = (shape.bounds[axis] + shape.bounds[axis + 2]) / 2
    parts = shapely.get_parts([shape.intersection(shapely.box(*half)) for half in halves])
    return [tile for part in parts if part.area for tile in _tiled(part)]
