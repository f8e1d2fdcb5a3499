"""Lay out a circuit as a polygon whose corners are rounded to chosen radii."""

import numpy as np
from numpy.typing import NDArray

from tracks.track import Floats, Track, cross, distances_along, from_centre_line

WAYPOINT_SPACING = 0.15
MIN_RADIUS = 0.7
MIN_VERGE = 0.4
"""Metres of grass between any two stretches."""


def turns(points: Floats) -> Floats:
    """The angle turned at each corner of a closed polygon, positive to the left."""
    into, out = points - np.roll(points, 1, axis=0), np.roll(points, -1, axis=0) - points
    return np.asarray(np.arctan2(cross(into, out), (into * out).sum(axis=1)))


def fitted_radii(points: Floats, radii: Floats) -> Floats:
    """Shrink the radii of neighbouring corners whose arcs would overlap."""
    taken = radii * np.tan(np.abs(turns(points)) / 2)
    sides = np.linalg.norm(np.roll(points, -1, axis=0) - points, axis=1)
    room = sides / np.maximum(taken + np.roll(taken, -1), 1e-9)
    return np.asarray(radii * np.minimum(1, np.minimum(room, np.roll(room, 1))))


def rounded_circuit(
    name: str, points: Floats, radii: Floats, width: float, spacing: float = WAYPOINT_SPACING
) -> Track:
    """The start line is midway along the straight that leads to the first corner."""
    arcs = []
    corners = points, np.roll(points, 1, axis=0), turns(points), fitted_radii(points, radii)
    for point, previous, turn, radius in zip(*corners, strict=True):
        ahead = (point - previous) / np.linalg.norm(point - previous)
        inward = np.sign(turn) * np.array([-ahead[1], ahead[0]])
        entry = point - ahead * radius * np.tan(abs(turn) / 2)
        swept = np.linspace(0, abs(turn), 64)[:, None]
        arcs.append(entry + radius * (ahead * np.sin(swept) + inward * (1 - np.cos(swept))))
    start = (arcs[-1][-1] + arcs[0][0]) / 2
    outline = np.vstack([start, *arcs, start])
    along = distances_along(outline)
    stations = np.linspace(0, along[-1], max(round(along[-1] / spacing), 8) + 1)
    centre = np.column_stack([np.interp(stations, along, axis) for axis in outline.T])
    return from_centre_line(name, centre, width / 2, width / 2)


def least_radius(width: float) -> float:
    """That a car can turn in, and that leaves some grass inside the corner."""
    return max(MIN_RADIUS, width / 2 + 0.15)


def near_misses(track: Track) -> NDArray[np.intp]:
    """Pairs of waypoints, on different stretches of a circuit, with too little grass between."""
    import shapely  # slow to import, and our own circuits do without it

    clearance, points = track.width + MIN_VERGE, shapely.points(track.centre)
    pairs = shapely.STRtree(points).query(points, "dwithin", clearance).T
    along = np.abs(track.metres_between(*track.stations[pairs].T))
    return np.asarray(pairs[along > np.pi / 2 * clearance])
