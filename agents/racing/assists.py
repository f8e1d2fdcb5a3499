"""Help for a person at the wheel. It changes their commands, and never the car."""

import cmath

import numpy as np

from agents.racing.plan import Assist
from sim.race.cars import NOSE
from sim.race.fleet import Fleet
from sim.race.line_pilot import LinePilot
from tracks.racing_line import RacingLine

SAFE_PACE = 0.75
"""The braking assist holds the car to this share of its line's speeds."""
FORESIGHT = 0.5
"""Seconds. The steering assist judges the car by where it will be so soon."""
CALM, ALARM = 0.55, 1.2
"""Between these shares of the way to the edge, it takes over the wheel by degrees."""
LIFT = 0.85
"""The share of the speed that a full rescue costs, so that steering well still pays."""


class Assistant:
    def __init__(self, fleet: Fleet, line: RacingLine) -> None:
        self._car, self._route = fleet.cars[0], line.track
        self._pilot = LinePilot(fleet, [line])

    def autopilot(self) -> tuple[float, float]:
        steering, speed = self._pilot.commands(SAFE_PACE)[0].tolist()
        return steering, speed

    def helped(self, steering: float, speed: float, assists: Assist) -> tuple[float, float]:
        safe_steering, safe_speed = self.autopilot()
        if Assist.BRAKING in assists:
            speed = min(speed, safe_speed)
        if Assist.STEERING in assists:
            danger = self._danger()
            steering += danger * (safe_steering - steering)
            speed = min(speed, speed + danger * ((1 - LIFT) * safe_speed - speed))
        return steering, speed

    def _danger(self) -> float:
        car, route = self._car, self._route
        travel = complex(car["velocity"], car["slide"]) * FORESIGHT
        soon = complex(car["centre_x"], car["centre_y"])
        soon += travel * cmath.rect(1, car["yaw"] + car["yaw_rate"] * FORESIGHT / 2)
        stations = car["station"] - NOSE + abs(travel) * np.linspace(0, 1.5, 40)
        astray = np.abs(route.sample(route.centre, stations) @ [1, 1j] - soon).min()
        return float(np.clip((astray / (car["track_width"] / 2) - CALM) / (ALARM - CALM), 0, 1))
