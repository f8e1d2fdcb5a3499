"""Tracks packed into flat tables for the kernels. A route is a track in one direction.

A circuit is laid out three times end to end, and cars stay on the middle copy, so a search
along the road never has to wrap round.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from sim.jit import Records
from sim.race.sensors import RAY_RANGE
from tracks.track import Floats, Track

LEFT, CENTRE, RIGHT = 0, 1, 2
WALL_TOLERANCE = 0.004
"""Rays see borders simplified to within this many metres, so a straight is one wall."""
RUN_OFF = 2.0
"""An open road goes on this far past each end, so that a car can stand astride the line."""

ROUTE = np.dtype(
    [
        ("first", "i4"),
        ("last", "i4"),
        ("per_lap", "i4"),
        ("waypoints", "i4"),
        ("length", "f8"),
        ("inner_side", "f8"),  # 1 if the infield is on the left, or else -1
    ]
)
SECTION = np.dtype(
    [
        ("x", "f8", 3),  # indexed by LEFT, CENTRE and RIGHT
        ("y", "f8", 3),
        ("abreast", "i4", 3),  # how many sections on each line's nearest part lies
        ("station", "f8"),
        ("waypoint", "i8"),  # in the file's numbering
        ("walls", "i4", (2, 2)),  # for each border, the first and last wall corner in range
    ]
)


class Roads(NamedTuple):
    """Route 2t is track t as its file has it, and route 2t + 1 is its reverse."""

    routes: Records
    sections: Records
    walls: Floats


def lay_out(track: Track) -> Roads:
    """One route, with indices that count from zero."""
    waypoints = np.flatnonzero(np.diff(track.stations) > 1e-9)  # the last of any repeats
    lines = np.stack([track.left, track.centre, track.right], axis=1)
    points, stations = lines[waypoints], track.stations[waypoints]
    skews = np.zeros((len(waypoints), 3), int)
    for line, rows in zip((LEFT, RIGHT), track.abreast, strict=True):
        skews[:, line] = np.searchsorted(waypoints, rows[waypoints]) - np.arange(len(waypoints))
    if track.closed:
        per_lap = len(waypoints)
        skews = np.tile((skews + per_lap // 2) % per_lap - per_lap // 2, (3, 1))
        points, waypoints = np.tile(points, (3, 1, 1)), np.tile(waypoints, 3)
        stations = np.concatenate([stations + lap * track.length for lap in (-1, 0, 1)])
    else:
        per_lap, skews = 0, np.pad(skews, ((1, 2), (0, 0)))
        before = points[0] + RUN_OFF * _unit(points[0, CENTRE] - points[1, CENTRE])
        after = lines[-1] + RUN_OFF * _unit(lines[-1, CENTRE] - points[-1, CENTRE])
        points = np.concatenate([[before], points, [lines[-1], after]])
        stations = np.r_[-RUN_OFF, stations, track.length, track.length + RUN_OFF]
        waypoints = np.r_[0, waypoints, [len(lines) - 1] * 2]

    sections = np.zeros(len(points), SECTION)
    sections["x"], sections["y"] = points[..., 0], points[..., 1]
    sections["station"], sections["waypoint"], sections["abreast"] = stations, waypoints, skews
    walls = np.empty((0, 2))
    # A ray is shorter than the road that it cuts across.
    in_range = 1.25 * RAY_RANGE + np.linalg.norm(track.left - track.right, axis=1).max()
    for side, line in enumerate((LEFT, RIGHT)):
        border = shapely.linestrings(np.column_stack([points[:, line], stations]))
        simple = shapely.simplify(border, WALL_TOLERANCE, preserve_topology=False)
        corners = shapely.get_coordinates(simple, include_z=True)
        first = np.searchsorted(corners[:, 2], stations - in_range) - 1
        last = np.searchsorted(corners[:, 2], np.r_[stations[1:], np.inf] + in_range)
        window = np.clip(np.column_stack([first, last]), 0, len(corners) - 1)
        sections["walls"][:, side] = window + len(walls)
        walls = np.vstack([walls, corners[:, :2]])
    inner_side = -1 if track.direction == "clockwise" else 1
    route = (0, len(sections) - 2, per_lap, len(lines), track.length, inner_side)
    return Roads(np.array([route], ROUTE), sections, walls)


def pack(parts: Sequence[Roads]) -> Roads:
    roads = Roads(*(np.concatenate(tables) for tables in zip(*parts, strict=True)))
    sections = walls = 0
    for index, part in enumerate(parts):
        roads.routes["first"][index] += sections
        roads.routes["last"][index] += sections
        roads.sections["walls"][sections : sections + len(part.sections)] += walls
        sections, walls = sections + len(part.sections), walls + len(part.walls)
    return roads


def _unit(vector: Floats) -> Floats:
    return vector / float(np.linalg.norm(vector))
