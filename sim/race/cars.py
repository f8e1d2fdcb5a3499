"""The car's dimensions, and its handling in each version of DeepRacer's simulator."""

from typing import Literal, NamedTuple

LENGTH, WIDTH = 0.324, 0.196
WHEELBASE, WHEEL_TRACK = 0.164, 0.16
NOSE = 0.14
"""How far ahead of the car's centre lies the point that every track measure uses."""


class Car(NamedTuple):
    """The parameters of `motion.move`, in metres, seconds and degrees."""

    turning_length: float
    understeer: float
    grip: float
    steering_lag: float
    speed_lag: float
    acceleration: float
    braking: float
    max_steering: float
    max_speed: float
    min_speed: float = 0.1


CarName = Literal["v4", "v5", "v6"]
CARS = {
    "v4": Car(0.25, 0.01, 5.0, 0.32, 0.14, 4.2, 5.5, max_steering=45.0, max_speed=5.0),
    "v5": Car(0.24, 0.0, 2.4, 0.10, 0.20, 3.6, 4.5, max_steering=30.0, max_speed=4.0),
    # The logs of v6 never reach its grip, so it is the tyres' friction of 0.5 times gravity.
    "v6": Car(0.16, 0.03, 4.9, 0.12, 0.05, 9.0, 9.0, max_steering=30.0, max_speed=4.0),
}
