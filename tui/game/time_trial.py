"""One car with a person at the wheel, on the same simulator and rules as training."""

from collections.abc import Set

import numpy as np

from sim.race.cars import Car
from sim.race.fleet import Fleet
from sim.race.rules import MAX_STEPS, STEP_SECONDS, Rules, Status
from sim.render.scene import between
from tracks.track import Floats, Track
from tui.game.controls import Controls

PENALTY_SECONDS = 2.0
MAX_CATCH_UP = 0.25


class TimeTrial:
    """The clock starts with the first touch of the throttle."""

    def __init__(self, track: Track, car: Car, reverse: bool) -> None:
        rules = Rules(
            laps=MAX_STEPS,
            resets=MAX_STEPS,
            off_track_penalty=PENALTY_SECONDS,
            reverse_direction=reverse,
            jitter=0.0,  # steps follow the real clock
            immobile_steps=MAX_STEPS,  # a person may park
        )
        self._fleet = Fleet([track], car._replace(min_speed=0.0), rules, size=1)
        self.car = self._fleet.cars[0]
        self.controls = Controls(car)
        self.lap_times: list[float] = []
        self.mishap = Status.OFF_TRACK
        """Why the car was last put back on the road."""
        self._before = self._pose()
        self._owed = 0.0

    @property
    def started(self) -> bool:
        return bool(self.car["steps"])

    @property
    def lap_clock(self) -> float:
        return float(self.car["race_time"] - self.car["lap_started"])

    def advance(self, seconds: float, held_keys: Set[str] | None) -> None:
        self._owed += min(seconds, MAX_CATCH_UP)
        while self._owed >= STEP_SECONDS:
            self._owed -= STEP_SECONDS
            command = self.controls.step(float(self.car["velocity"]), held_keys)
            if self.started or self.controls.speed:
                self._step(command)

    def pose(self) -> Floats:
        """x, y and yaw, between the last two steps."""
        return between(self._before, self._pose(), self._owed / STEP_SECONDS)

    def _step(self, command: tuple[float, float]) -> None:
        self._before = self._pose()
        self._fleet.step(np.array([command]))
        status = Status(self.car["status"])
        if status == Status.LAP_COMPLETE:
            self.lap_times.append(float(self.car["lap_time"]))
        elif status in (Status.OFF_TRACK, Status.REVERSED):
            self.mishap = status
            self.controls.speed = min(self.controls.speed, 0.8)
        self._fleet.restart()
        if not self.car["moved"]:
            self._before = self._pose()  # it was placed, and must not be seen to slide there

    def _pose(self) -> Floats:
        return np.array([self.car["centre_x"], self.car["centre_y"], self.car["yaw"]])
