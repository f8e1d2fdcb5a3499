"""What a car can do, measured by driving it on an empty plain."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.jit import Records
from sim.race.cars import Car
from sim.race.motion import replay
from sim.race.rules import STEP_SECONDS, STEPS_PER_SECOND
from sim.race.state import CAR_STATE
from tracks.speeds import Limits
from tracks.track import Floats

TOP_COMMAND = 4.0
"""The most that AWS accepts. Only v4 goes faster if told to."""
SLOWEST_COMMAND = 0.5
SETTLING_STEPS = 4 * STEPS_PER_SECOND
MAX_DRIFT = 0.35
"""In radians. A car that slides further than this has spun."""


class Circles(NamedTuple):
    """Where a held command settles."""

    speeds: Floats
    curvatures: Floats
    """Positive to the left, and 0 if it spins."""


def circles(car: Car, commands: Floats) -> Circles:
    """For rows of steering and speed."""
    cars = np.zeros(len(commands), CAR_STATE)
    has_spun = np.zeros(len(commands), bool)
    for _ in range(SETTLING_STEPS // 4):
        _hold(cars, car, commands, 4)
        has_spun |= np.abs(np.arctan2(cars["slide"], cars["velocity"])) > MAX_DRIFT
    speeds = np.hypot(cars["velocity"], cars["slide"])
    return Circles(speeds, np.where(has_spun, 0, cars["yaw_rate"] / speeds.clip(0.01)))


@lru_cache(maxsize=16)
def limits_of(car: Car, top_command: float = TOP_COMMAND) -> Limits:
    top_command = min(max(top_command, 0.1), car.max_speed)
    angles = np.linspace(0, car.max_steering, 31)
    orders = np.linspace(min(SLOWEST_COMMAND, top_command / 2), top_command, 40)
    commands = np.stack(np.meshgrid(angles, orders), axis=-1).reshape(-1, 2)
    left, right = circles(car, commands), circles(car, commands * [-1, 1])
    held = np.minimum(left.curvatures, -right.curvatures).clip(0)
    curvatures = np.linspace(0, max(held.max(), 0.01), 80)
    speeds = np.where(held >= curvatures[:, None], left.speeds, 0.05).max(axis=1)
    speeds[1:-1] = np.convolve(speeds, [0.25, 0.5, 0.25], "valid")  # smooth over the grid's steps

    top, slow = speeds[0], top_command / 3
    cars = np.zeros(1, CAR_STATE)
    rising = _hold(cars, car, np.array([[0, top_command]]), SETTLING_STEPS)
    falling = _hold(cars, car, np.array([[0, slow]]), SETTLING_STEPS)
    return Limits(
        _mean_rate(rising, 0, top), _mean_rate(falling, top, falling[-1]), curvatures, speeds
    )


def command_for(car: Car, speeds: Floats) -> Floats:
    """What to tell the car so that its wheels spin at these speeds."""
    commands = np.linspace(car.min_speed, car.max_speed, 50)
    spins = np.maximum.accumulate(commands * (car.speed_gain - car.speed_fade * commands))
    return np.asarray(np.interp(speeds, spins, commands))


def _hold(cars: Records, car: Car, commands: Floats, steps: int) -> Floats:
    """Returns the first car's speed over each step."""
    orders = np.column_stack([commands, np.full(len(commands), STEP_SECONDS)])
    orders = np.ascontiguousarray(orders[:, None].repeat(steps, axis=1))
    poses = np.empty(orders.shape)
    replay(cars, car, orders, poses)
    return np.asarray(np.linalg.norm(np.diff(poses[0, :, :2], axis=0), axis=1) / STEP_SECONDS)


def _mean_rate(speeds: Floats, start: float, end: float) -> float:
    """The steady acceleration that would lose as much ground on the way from `start` to `end`."""
    first_step = abs(end - (start + speeds[0]) / 2)
    lost = (np.abs(end - speeds).sum() + first_step) * STEP_SECONDS
    return float(max((end - start) ** 2 / (2 * max(lost, 1e-6)), 0.1))
