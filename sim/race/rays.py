"""The RAYS sensor: distances from the car's centre to edges and objects, and its own motion."""

import math

import numpy as np

from sim.jit import Record, Records, inlined, kernel
from sim.race.cars import LENGTH, Car
from sim.race.geometry import is_beyond, nearest
from sim.race.routes import LEFT, RIGHT
from sim.race.sensors import (
    NOTHING_IN_RANGE,
    RAY_ANGLES,
    RAY_COUNT,
    RAY_GAIN,
    RAY_MIDPOINT,
    RAY_RANGE,
    RAYS_SIZE,
    Readings,
)
from tracks.track import Floats

RAY_X, RAY_Y = np.cos(RAY_ANGLES), np.sin(RAY_ANGLES)
RAY_BEARINGS = RAY_Y / (RAY_X + np.abs(RAY_Y))
"""Bearings rise with the angle from -1 (right) to 1 (left), and need no trigonometry."""
BETWEEN_RAYS = (RAY_BEARINGS[1:] + RAY_BEARINGS[:-1]) / 2
BEHIND = 2.0
MAX_OVERSHOOT = 0.3


@kernel
def read_rays(
    cars: Records,
    model: Car,
    routes: Records,
    sections: Records,
    walls: Floats,
    readings: Readings,
) -> None:
    for index in range(len(cars)):
        car = cars[index]
        if car.is_unseen:
            _sense(car, model, routes[car.route], sections, walls, readings[index])


@inlined
def _sense(
    car: Record,
    model: Car,
    route: Record,
    sections: Records,
    walls: Floats,
    out: Readings,
) -> None:
    index = route.first + car.section
    x, y, overshoot = car.centre_x, car.centre_y, 0.0
    for border in (LEFT, RIGHT):
        if not car.all_wheels_on_track and is_beyond(route, sections, border, index, x, y):
            # Look from just inside the edge, and take off how far past it the car is.
            _, edge_x, edge_y = nearest(route, sections, border, index, x, y)
            overshoot = math.sqrt((edge_x - x) ** 2 + (edge_y - y) ** 2) + 1e-12
            x = edge_x + (edge_x - x) / overshoot * 0.005
            y = edge_y + (edge_y - y) / overshoot * 0.005

    for ray in range(RAY_COUNT):
        out[ray] = 1 / RAY_RANGE
    for side in range(2):
        first, last = sections[index].walls[side, 0], sections[index].walls[side, 1]
        _sweep(walls, first, last, x, y, car.yaw, out)
    for ray in range(RAY_COUNT):
        out[ray] = _reading(1 / out[ray] - min(overshoot, MAX_OVERSHOOT))

    out[RAY_COUNT] = car.velocity - 2
    out[RAY_COUNT + 1] = car.yaw_rate / 1.5
    out[RAY_COUNT + 2] = min(max(car.steering_angle, -model.max_steering), model.max_steering) / 20
    out[RAY_COUNT + 3] = min(car.speed, model.max_speed) - 2


@kernel
def read_objects(cars: Records, outlines: Floats, readings: Readings) -> None:
    """A bot could slip between two rays, so each corner also counts for the ray nearest to it."""
    for index in range(len(cars)):
        car, out = cars[index], readings[index, RAYS_SIZE : RAYS_SIZE + RAY_COUNT]
        if not car.is_unseen:
            continue
        x, y, cos, sin = car.centre_x, car.centre_y, math.cos(car.yaw), math.sin(car.yaw)
        for ray in range(RAY_COUNT):
            out[ray] = 1 / RAY_RANGE
        for thing in range(outlines.shape[1]):
            outline = outlines[index, thing]
            _sweep(outline, 0, len(outline) - 1, x, y, car.yaw, out)
            for corner in range(len(outline) - 1):
                east, north = outline[corner, 0] - x, outline[corner, 1] - y
                ahead, left = east * cos + north * sin, north * cos - east * sin
                if ahead > -LENGTH / 2:
                    bearing, ray = left / (max(ahead, 0.0) + abs(left) + 1e-30), 0
                    for between in range(RAY_COUNT - 1):
                        ray += bearing > BETWEEN_RAYS[between]
                    out[ray] = max(out[ray], 1 / math.sqrt(east * east + north * north + 1e-12))
        for ray in range(RAY_COUNT):
            out[ray] = NOTHING_IN_RANGE - _reading(1 / out[ray])


@inlined
def _reading(metres: float) -> float:
    return RAY_GAIN * (metres - RAY_MIDPOINT) / (metres + RAY_MIDPOINT)


@kernel
def _sweep(
    walls: Floats, first: int, last: int, x: float, y: float, yaw: float, nearness: Readings
) -> None:
    """Follow a border, and raise `nearness` (1 / metres) for just the rays that each wall spans."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    b_ahead = b_left = b_bearing = 0.0
    lowest_ray = 0
    for corner in range(first, last + 1):
        a_ahead, a_left, a_bearing = b_ahead, b_left, b_bearing
        east, north = walls[corner, 0] - x, walls[corner, 1] - y
        b_ahead, b_left = east * cos + north * sin, north * cos - east * sin
        b_bearing = b_left / (b_ahead + abs(b_left) + 1e-30)
        if corner == first or (a_ahead < 0 and b_ahead < 0):
            continue
        area = a_ahead * b_left - a_left * b_ahead
        start = a_bearing if a_ahead >= 0 else -math.copysign(BEHIND, area)
        end = b_bearing if b_ahead >= 0 else math.copysign(BEHIND, area)
        low, high = min(start, end), max(start, end)
        while lowest_ray > 0 and RAY_BEARINGS[lowest_ray - 1] >= low:
            lowest_ray -= 1
        while lowest_ray < RAY_COUNT and RAY_BEARINGS[lowest_ray] < low:
            lowest_ray += 1
        ray = lowest_ray
        while ray < RAY_COUNT and RAY_BEARINGS[ray] <= high and area != 0:
            hit = (RAY_X[ray] * (b_left - a_left) - RAY_Y[ray] * (b_ahead - a_ahead)) / area
            nearness[ray] = max(nearness[ray], hit)
            ray += 1
