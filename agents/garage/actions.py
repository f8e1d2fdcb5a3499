"""Action spaces: a list of actions, or a range each for steering and speed."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from agents.deep.architecture import Choices, action_gaps
from sim.race.cars import Car
from tracks.track import Floats
from tracks.validation import validated

MIN_ACTIONS, MAX_ACTIONS = 2, 500
DEFAULT_PROPOSED, MAX_PROPOSED = 17, 100
TARGET_SPREAD = 5.0
STEERING_LIMITS, SPEED_LIMITS = (-180, 180), (0, 100)


class Action(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    steering_angle: float = Field(ge=STEERING_LIMITS[0], le=STEERING_LIMITS[1])
    speed: float = Field(ge=SPEED_LIMITS[0], le=SPEED_LIMITS[1])

    def __str__(self) -> str:
        return f"{self.steering_angle:g}° at {self.speed:g} m/s"

    def is_beyond(self, car: Car) -> bool:
        too_sharp = abs(self.steering_angle) > car.max_steering
        return too_sharp or not car.min_speed <= self.speed <= car.max_speed


Limit = Annotated[
    float, BeforeValidator(lambda v: v[0] if isinstance(v, list) and len(v) == 1 else v)
]


class Range(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    low: Limit
    high: Limit


class Ranges(BaseModel):
    model_config = ConfigDict(frozen=True)

    steering_angle: Range
    speed: Range

    @model_validator(mode="before")
    @classmethod
    def _from_arrays(cls, given: Any) -> Any:
        match given:
            case {"low": [least_angle, least_speed], "high": [most_angle, most_speed]}:
                return {
                    "steering_angle": {"low": least_angle, "high": most_angle},
                    "speed": {"low": least_speed, "high": most_speed},
                }
        return given

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        for (name, span), (least, most) in zip(self, (STEERING_LIMITS, SPEED_LIMITS), strict=True):
            if not least <= span.low < span.high <= most:
                raise ValueError(f"Make {name}'s low less than its high, from {least} to {most}")
        return self

    @property
    def ends(self) -> list[Action]:
        """Both lows, then both highs."""
        angle, speed = self.steering_angle, self.speed
        return [
            Action(steering_angle=angle.low, speed=speed.low),
            Action(steering_angle=angle.high, speed=speed.high),
        ]

    @classmethod
    def between(cls, low: Action, high: Action) -> "Ranges":
        """Raises InputError if they are out of order."""
        spans = {name: {"low": least, "high": getattr(high, name)} for name, least in low}
        return validated(cls, spans)

    @classmethod
    def spanning(cls, actions: Sequence[Action]) -> "Ranges":
        lock = max(abs(action.steering_angle) for action in actions) or 30
        slowest, fastest = min(a.speed for a in actions), max(a.speed for a in actions) or 1
        slowest = slowest if slowest < fastest else fastest / 2
        return cls.between(
            Action(steering_angle=-lock, speed=slowest), Action(steering_angle=lock, speed=fastest)
        )

    def __str__(self) -> str:
        angle, speed = self.steering_angle, self.speed
        return f"{angle.low:g}° to {angle.high:g}° at {speed.low:g} to {speed.high:g} m/s"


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


def _either_way(speeds: Mapping[int, Sequence[float]]) -> list[Action]:
    angles = sorted({*speeds, *(-angle for angle in speeds)})
    return [Action(steering_angle=a, speed=speed) for a in angles for speed in speeds[abs(a)]]


_STARTER_SPEEDS = {30: (1.3, 2.6, 4.0), 18: (1.6, 4.0), 7: (2.4, 4.0), 0: (1.4, 2.6, 4.0)}
STARTER_ACTIONS = _either_way(_STARTER_SPEEDS)
GENERALIST_ACTIONS = _either_way(
    {30: (0.6, 1.1, 1.6, 2.2), 20: (1.1, 1.8, 2.6), 10: (1.6, 2.6, 4.0), 0: (0.8, 2.0, 3.0, 4.0)}
)
"""A corner that it has never seen may need a crawl."""


_STRAIGHT_ON = (2.0, 2.25, 2.5, 2.75, 3.0, 3.3, 3.7, 4.0)
_PLAYBOOK_SPEEDS = {45: (2.0,), 30: (2.0,), 20: (2.5,), 10: (3.3, 3.7), 0: _STRAIGHT_ON}
PLAYBOOK_ACTIONS = [
    Action(steering_angle=angle, speed=speed)
    for angle in (-45, -30, -20, -10, 0, 10, 20, 30)
    for speed in _PLAYBOOK_SPEEDS[abs(angle)]
]
"""Those of the team that came ninth on Albert in the league of August 2020."""
PRESETS = {
    "playbook": PLAYBOOK_ACTIONS,
    "starter": STARTER_ACTIONS,
    "generalist": GENERALIST_ACTIONS,
}


class Discrete:
    """Turns a policy's choices into commands: rows of steering and speed."""

    def __init__(self, actions: Sequence[Action]) -> None:
        self.landmarks = list(actions)
        """The actions whose use is counted."""
        self.table: Floats = np.array([(action.steering_angle, action.speed) for action in actions])

    def __str__(self) -> str:
        return f"{len(self.landmarks)} actions"

    def commands(self, choices: Choices) -> Floats:
        return self.table.take(choices, axis=0)

    def nearest_landmarks(self, choices: Choices) -> Choices:
        return choices

    def nearest_commands(self, commands: Floats) -> Floats:
        return self.commands(action_gaps(commands, self.table).argmin(axis=1))

    def targets(self, commands: Floats) -> Floats:
        """Odds for each action, highest for those nearest to the command."""
        squares = np.square(action_gaps(commands, self.table) / TARGET_SPREAD)
        odds = np.exp((squares.min(axis=1, keepdims=True) - squares) / 2)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


class Continuous:
    """The same for ranges, whose landmarks are a grid."""

    GRID = (7, 5)

    def __init__(self, ranges: Ranges) -> None:
        self._ranges = ranges
        self._low, self._high = Discrete(ranges.ends).table
        axes = map(np.linspace, self._low, self._high, self.GRID)
        self.table: Floats = np.array(list(product(*axes)))
        self.landmarks = [Action(steering_angle=a, speed=speed) for a, speed in self.table]

    def __str__(self) -> str:
        return f"continuous actions, {self._ranges}"

    def commands(self, choices: Choices) -> Floats:
        shares = (choices.astype(float) + 1) / 2
        return self.nearest_commands(
            np.ascontiguousarray(self._low + shares * (self._high - self._low))
        )

    def nearest_landmarks(self, choices: Choices) -> Choices:
        cells = ((choices.clip(-1, 1) + 1) / 2 * (np.array(self.GRID) - 1)).round().astype(int)
        return np.asarray(cells[:, 0] * self.GRID[1] + cells[:, 1])

    def nearest_commands(self, commands: Floats) -> Floats:
        return np.asarray(commands.clip(self._low, self._high))

    def targets(self, commands: Floats) -> Floats:
        """The choices that give these commands."""
        shares = (self.nearest_commands(commands) - self._low) / (self._high - self._low)
        return np.asarray(2 * shares - 1)


ActionSpace = Discrete | Continuous


def space_of(actions: Sequence[Action] | Ranges) -> ActionSpace:
    return Continuous(actions) if isinstance(actions, Ranges) else Discrete(actions)
