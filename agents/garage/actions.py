"""Discrete action spaces."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from sim.race.cars import Car
from tracks.track import Floats

MIN_ACTIONS, MAX_ACTIONS = 2, 500


class Action(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    steering_angle: float = Field(ge=-180, le=180)
    speed: float = Field(ge=0, le=100)

    def __str__(self) -> str:
        return f"{self.steering_angle:g}° at {self.speed:g} m/s"

    def is_beyond(self, car: Car) -> bool:
        too_sharp = abs(self.steering_angle) > car.max_steering
        return too_sharp or not car.min_speed <= self.speed <= car.max_speed


class Grid(BaseModel):
    """Every steering angle at every speed."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    max_steering: float = Field(30, ge=1, le=90, description="Degrees either way.")
    steering_angles: int = Field(5, ge=2, le=21, description="An odd number includes straight on.")
    min_speed: float = Field(1.2, gt=0, le=20, description="In m/s.")
    max_speed: float = Field(4, gt=0, le=20, description="In m/s.")
    speeds: int = Field(3, ge=1, le=20, description="With one, it is the top speed.")
    slow_in_turns: bool = Field(True, description="Lower the top speed as the steering grows.")

    def actions(self) -> list[Action]:
        actions = []
        for angle in np.linspace(-self.max_steering, self.max_steering, self.steering_angles):
            easing = 0.7 * abs(angle) / self.max_steering if self.slow_in_turns else 0
            top = self.max_speed - easing * (self.max_speed - self.min_speed)
            for speed in sorted(np.linspace(top, self.min_speed, self.speeds)):
                actions.append(Action(steering_angle=round(angle, 2) + 0, speed=round(speed, 2)))
        return list(dict.fromkeys(actions))


_STARTER_SPEEDS = {30: (1.2, 2.0), 18: (1.8, 2.8), 8: (2.6, 3.8), 0: (1.4, 2.2, 3.1, 4.0)}
STARTER_ACTIONS = [
    Action(steering_angle=angle, speed=speed)
    for angle in (-30, -18, -8, 0, 8, 18, 30)
    for speed in _STARTER_SPEEDS[abs(angle)]
]


def command_table(actions: Sequence[Action]) -> Floats:
    """A row of (steering, speed) for each action."""
    return np.array([(action.steering_angle, action.speed) for action in actions])
