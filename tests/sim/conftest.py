import numpy as np
import pytest

from sim.race.geometry import measure
from tracks.track import from_centre_line


@pytest.fixture
def straight():
    """40 m along the x axis, 1 m wide, with a waypoint at every metre."""
    centre = np.column_stack([np.arange(41.0), np.zeros(41)])
    return from_centre_line("straight", centre, 0.5, 0.5)


@pytest.fixture
def put():
    def put(fleet, x, y, yaw):
        """Set the first car's centre down there, and judge and sense it without moving it."""
        car = fleet.cars[0]
        car["centre_x"], car["centre_y"], car["yaw"] = x, y, yaw
        measure(car, fleet.roads.routes[car["route"]], fleet.roads.sections)
        car["steps"], car["status"], car["done"] = 0, 0, False
        fleet.step(np.zeros((len(fleet), 2)))
        return fleet.reports[0]

    return put
