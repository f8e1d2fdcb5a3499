"""A scripted driver that follows racing lines at their speeds. It may read the map."""

from collections.abc import Sequence

import numpy as np

from sim.race.cars import NOSE
from sim.race.fleet import Fleet
from sim.race.limits import circles, command_for
from tracks.racing_line import RacingLine
from tracks.track import Floats

GRID_METRES = 0.05
SPEED_GRID, CURVATURE_GRID = np.arange(0.25, 5, 0.25), np.linspace(-2.5, 2.5, 501)


class LinePilot:
    """Pure pursuit. Car i follows lines[i], which lie on the route that it drives."""

    def __init__(self, fleet: Fleet, lines: Sequence[RacingLine]) -> None:
        self._fleet, self._track = fleet, lines[0].track
        distinct = list(dict.fromkeys(lines))
        self._line_of = np.array([distinct.index(line) for line in lines])
        stations = np.arange(0, self._track.length + GRID_METRES, GRID_METRES)
        self._points, self._speeds = (
            np.array([line.abreast(getattr(line, name), stations) for line in distinct])
            for name in ("points", "speeds")
        )
        self._steering = _steering_table(fleet)

    def commands(self, pace: Floats | float = 1.0, aside: Floats | float = 0.0) -> Floats:
        """At this share of the line's speeds, and this many metres to the left of it."""
        cars, model = self._fleet.cars, self._fleet.model
        station, speed = cars["station"] - NOSE, cars["velocity"].clip(0)
        # It steers from where the car will soon be. The constants suit all three of our cars.
        soon = 0.04 + 0.4 * model.steering_lag
        reach = 0.32 + (0.15 + 0.22 * model.steering_lag) * speed
        course = cars["yaw"] + np.arctan2(cars["slide"], speed + 0.2)
        turn = cars["yaw_rate"] * soon
        place = cars["centre_x"] + 1j * cars["centre_y"]
        place += speed * soon * np.exp(1j * (course + turn / 2))
        aim = self._at(self._points, station + speed * soon + reach)
        bearing = (aim - place) * np.exp(-1j * (course + turn)) + 1j * aside
        curvature = 2 * bearing.imag / (np.abs(bearing) ** 2 + 1e-9)

        row = np.searchsorted(SPEED_GRID[:-1], speed - 0.125)
        steering = self._steering[row, np.searchsorted(CURVATURE_GRID[:-1], curvature)]
        # Slow wheels are told more than is wanted, until they get there.
        wheels = (np.degrees(cars["wheel_angle"]) - model.steering_trim) / model.steering_gain
        steering += 2 * model.steering_lag * (steering - wheels)
        station = station if self._track.closed else station.clip(0)  # a grid lies before its start
        wanted = np.minimum(
            *(self._at(self._speeds, station + s) for s in (0.5, 0.2 + 0.2 * speed))
        )
        steering = steering.clip(-model.max_steering, model.max_steering)
        return np.column_stack([steering, command_for(model, pace * wanted)])

    def _at(self, table: Floats, stations: Floats) -> Floats:
        length = self._track.length
        within = stations % length if self._track.closed else stations.clip(0, length)
        return np.asarray(table[self._line_of, (within / GRID_METRES).round().astype(int)])


def _steering_table(fleet: Fleet) -> Floats:
    """The angle that holds a curvature at a speed, indexed as the two grids."""
    model = fleet.model
    angles = np.linspace(-model.max_steering, model.max_steering, 41)
    commands = np.stack(np.meshgrid(angles, command_for(model, SPEED_GRID)), axis=-1)
    held = circles(model, commands.reshape(-1, 2)).curvatures.reshape(len(SPEED_GRID), -1)
    table = []
    for row in held:
        gripping = slice(row.argmin(), row.argmax() + 1)
        table.append(
            np.interp(CURVATURE_GRID, np.maximum.accumulate(row[gripping]), angles[gripping])
        )
    return np.array(table)
