"""A racing line, and the probe's heat map, as washes."""

import numpy as np

from agents.coach.verdict import HeatMap
from sim.render.wash import Wash
from tracks.band import as_rows
from tracks.racing_line import RacingLine
from tracks.track import Track

MOST_POINTS = 3000
"""Along the lap. It is enough to leave no gap between the pixels of a terminal."""


def line_wash(line: RacingLine) -> Wash:
    stations = np.linspace(0, line.track.length, MOST_POINTS)
    points = as_rows(line.abreast(line.points, stations))
    return Wash("Speed, m/s", points, line.abreast(line.speeds, stations), "speed")


def heat_wash(track: Track, heat: HeatMap) -> Wash:
    """Each point of a fine mesh takes the reward of the nearest place that was tried."""
    stations = np.linspace(0, track.length, MOST_POINTS)
    sides = np.linspace(heat.sides[0], heat.sides[-1], 4 * len(heat.sides))
    rows, columns = (
        np.interp(fine, tried, np.arange(len(tried))).round().astype(int)
        for fine, tried in ((sides, heat.sides), (stations, heat.stations))
    )
    points = track.driven(heat.is_reversed).across(stations, sides[:, None])
    return Wash("Reward", points.reshape(-1, 2), heat.rewards[rows[:, None], columns].ravel())
