"""A scripted driver that follows the centre line. Unlike a policy, it may read the map."""

import numpy as np

from sim.race.cars import TURNING_LENGTH
from sim.race.fleet import Fleet
from tracks.track import Floats


def follow_centre_line(fleet: Fleet, speed: float) -> Floats:
    """Pure pursuit: steer each car along the arc through a point a little way ahead."""
    cars = fleet.cars
    reach = 0.15 + (0.25 + fleet.model.steering_lag) * speed
    aims = np.empty((len(fleet), 2))
    for index in np.unique(cars["route"]):
        route, on_it = fleet.routes[index], cars["route"] == index
        aims[on_it] = route.sample(route.centre, cars["station"][on_it] + reach)
    east, north = aims[:, 0] - cars["centre_x"], aims[:, 1] - cars["centre_y"]
    yaw_soon = cars["yaw"] + cars["yaw_rate"] * fleet.model.steering_lag
    curvature = 2 * np.sin(np.arctan2(north, east) - yaw_soon) / (np.hypot(east, north) + 1e-9)
    steering = np.degrees(np.arctan(TURNING_LENGTH * curvature))
    return np.column_stack([steering, np.full(len(fleet), speed)])
