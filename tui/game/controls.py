"""Turn keys or a gamepad into a steering angle and a speed.

A plain terminal reports no releases, and repeats only the last key pressed. So there the throttle
is latched, and a steering key gives a pulse that its repeats extend.
The constants were tuned with the scripted driver of benchmarks/newcomer.py.
"""

import math
from collections.abc import Set
from typing import NamedTuple

from sim.race.cars import TURNING_LENGTH, Car

KEYS = {"w": "up", "s": "down", "a": "left", "d": "right", "space": "stop"}
KEYS |= {arrow: arrow for arrow in ("up", "down", "left", "right")}

SPEED_NOTCH = 0.4
REPEAT_SECONDS = 0.07
"""A key that comes again sooner than a finger could press it is being held."""
FIRST_PULSE, REPEAT_PULSE, LEAST_PULSE = 0.11, 0.08, 0.04
"""Seconds of steering from a press, from a repeat, and from the quickest tap of a held key."""
PULSE_LAGS, HELD_LAGS = (0.03, 0.5), (0.1, 0.07)
"""The wheel's time constants, as it turns and as it comes back. The slow return bridges the wait
for a key's first repeat."""
ACCELERATION, COASTING, BRAKING = 1.8, 0.7, 5.0
MAX_LOCK = 30.0
GRIP_USED = 1.5
"""Full lock asks for this many times the tyres' grip, so the wheel is gentler at speed."""


class Grip(NamedTuple):
    """What a person holds, where that can be known."""

    steering: float = 0.0
    """From -1 (right) to 1 (left)."""
    throttle: float = 0.0
    brake: float = 0.0

    @classmethod
    def on(cls, keys: Set[str]) -> "Grip":
        held = {KEYS.get(key) for key in keys}
        return cls(
            ("left" in held) - ("right" in held), "up" in held, bool({"down", "stop"} & held)
        )


class Controls:
    def __init__(self, car: Car) -> None:
        self._car = car
        self.wheel = 0.0
        """From -1 (right) to 1 (left)."""
        self.speed = 0.0
        self._pulse_side, self._pulse_left = 0, 0.0
        self._last_press = dict.fromkeys(KEYS.values(), -math.inf)

    def press(self, key: str, latched: bool, now: float) -> None:
        if not (control := KEYS.get(key)):
            return
        since, self._last_press[control] = now - self._last_press[control], now
        is_repeat = since < REPEAT_SECONDS
        if control in ("left", "right"):
            self._pulse_side = 1 if control == "left" else -1
            self._pulse_left = (
                (REPEAT_PULSE if is_repeat else FIRST_PULSE) if latched else LEAST_PULSE
            )
        elif control == "stop":
            self.speed = 0.0
        elif latched:
            rate = ACCELERATION if control == "up" else -BRAKING
            self._change_speed(
                rate * max(since, 0.03) if is_repeat else math.copysign(SPEED_NOTCH, rate)
            )

    def advance(self, seconds: float, grip: Grip | None) -> None:
        """`grip` is None if the terminal does not report held keys."""
        side: float = self._pulse_side if self._pulse_left > 0 else 0
        self._pulse_left -= seconds
        if grip:
            side = grip.steering or side
            if grip.brake or not grip.throttle:
                self._change_speed(-max(BRAKING * grip.brake, COASTING) * seconds)
            else:  # a trigger held halfway asks for half of the top speed
                wanted = grip.throttle * self._car.max_speed - self.speed
                self._change_speed(min(max(wanted, -COASTING * seconds), ACCELERATION * seconds))
        lag = (HELD_LAGS if grip else PULSE_LAGS)[not side]
        self.wheel += (side - self.wheel) * (1 - math.exp(-seconds / lag))

    def command(self, velocity: float) -> tuple[float, float]:
        grip = min(self._car.front_grip, self._car.rear_grip)
        radians = GRIP_USED * grip * TURNING_LENGTH / max(velocity, 0.1) ** 2
        return self.wheel * min(math.degrees(radians), MAX_LOCK), self.speed

    def _change_speed(self, by: float) -> None:
        self.speed = round(min(max(self.speed + by, 0.0), self._car.max_speed), 6)
