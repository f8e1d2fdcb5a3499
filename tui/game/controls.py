"""Turn keys into a steering angle and a speed.

A plain terminal reports no releases, and repeats only the last key pressed. So there the throttle
is latched, and a steering key gives a pulse that its repeats extend.
"""

import math
from collections.abc import Set

from sim.race.cars import TURNING_LENGTH, Car
from sim.race.rules import STEP_SECONDS

KEYS = {"w": "up", "s": "down", "a": "left", "d": "right", "space": "stop"}
KEYS |= {arrow: arrow for arrow in ("up", "down", "left", "right")}

SPEED_NOTCH = 0.4
REPEAT_SECONDS = 0.07
"""A key that comes again sooner than a finger could press it is being held."""
PULSE_SECONDS = 0.13
TURN_IN, PULSE_RETURN, HELD_RETURN = 0.7, 0.2, 0.6
"""The share of the way to its target that the wheel moves in a step."""
ACCELERATION, COASTING, BRAKING = 1.8, 0.7, 5.0
MAX_LOCK = 30.0
GRIP_USED = 0.8
"""Full lock asks for this many times the tyres' grip, so the wheel is gentler at speed."""


class Controls:
    def __init__(self, car: Car) -> None:
        self._car = car
        self.wheel = 0.0
        """From -1 (right) to 1 (left)."""
        self.speed = 0.0
        self._pulse_side, self._pulse_left = 0, 0.0
        self._last_pedal = -math.inf

    def press(self, key: str, latched: bool, now: float) -> None:
        control = KEYS.get(key)
        if control in ("left", "right"):
            # With held keys, one step's pulse makes sure that the quickest tap counts.
            self._pulse_side = 1 if control == "left" else -1
            self._pulse_left = PULSE_SECONDS if latched else STEP_SECONDS / 2
        elif control == "stop":
            self.speed = 0.0
        elif latched and control:
            since, self._last_pedal = now - self._last_pedal, now
            rate = ACCELERATION if control == "up" else -BRAKING
            is_held = since < REPEAT_SECONDS
            self._change_speed(
                rate * max(since, 0.03) if is_held else math.copysign(SPEED_NOTCH, rate)
            )

    def step(self, velocity: float, held_keys: Set[str] | None) -> tuple[float, float]:
        """The next command. `held_keys` is None if the terminal does not report them."""
        side = self._pulse_side if self._pulse_left > 0 else 0
        self._pulse_left -= STEP_SECONDS
        easing = PULSE_RETURN
        if held_keys is not None:
            held = {KEYS.get(key) for key in held_keys}
            side = ("left" in held) - ("right" in held) or side
            easing = HELD_RETURN
            rate = -BRAKING if "down" in held else ACCELERATION if "up" in held else -COASTING
            self._change_speed(rate * STEP_SECONDS)
        self.wheel += (side - self.wheel) * (TURN_IN if side else easing)
        return self.wheel * self._lock(velocity), self.speed

    def _change_speed(self, by: float) -> None:
        self.speed = round(min(max(self.speed + by, 0.0), self._car.max_speed), 6)

    def _lock(self, velocity: float) -> float:
        radians = GRIP_USED * self._car.front_grip * TURNING_LENGTH / max(velocity, 0.1) ** 2
        return min(math.degrees(radians), MAX_LOCK)
