"""The car's dimensions, and its handling in each version of DeepRacer's simulator."""

from typing import Literal, NamedTuple, get_args

LENGTH, WIDTH = 0.324, 0.196
WHEELBASE, WHEEL_TRACK = 0.164, 0.16
NOSE = 0.14
"""How far ahead of the car's centre lies the point that every track measure uses."""
TURNING_LENGTH = 0.33
"""About what the wheelbase seems to be, since wheels that all spin alike resist a turn."""


class Car(NamedTuple):
    """The parameters of `motion.move`, in metres, seconds and degrees."""

    front_grip: float
    rear_grip: float
    """The most sideways acceleration, if all four tyres were like these."""
    front_traction: float
    rear_traction: float
    """The same, for driving and braking."""
    spin_slip: float
    side_slip: float
    """A tyre that slips this fast, along or across itself, gives 71% of its most."""
    side_slip_per_speed: float
    gyration_radius: float
    steering_lag: float
    steering_gain: float
    steering_trim: float
    speed_gain: float
    speed_fade: float
    """Told v, the wheels spin at v·(speed_gain − speed_fade·v)."""
    delay: float
    """The share of a step for which the last command still holds."""
    max_steering: float = 30.0
    max_speed: float = 4.0
    min_speed: float = 0.1


BOUNDS = {
    "front_grip": (1, 6),
    "rear_grip": (1, 6),
    "front_traction": (1, 10),
    "rear_traction": (1, 10),
    "spin_slip": (0.1, 2),
    "side_slip": (0.06, 1),
    "side_slip_per_speed": (0, 0.3),
    "gyration_radius": (0.1, 0.3),
    "steering_lag": (0.005, 1),
    "steering_gain": (0.3, 1.5),
    "steering_trim": (-3, 3),
    "speed_gain": (0.3, 3),
    "speed_fade": (0, 0.08),
    "delay": (0, 1),
}
"""What a fit may change. Stiffer tyres than these would need more substeps."""

CarName = Literal["v4", "v5", "v6"]
_FITTED = {
    "front_grip": (3.468, 3.377, 6.0),
    "rear_grip": (4.198, 5.068, 5.155),
    "front_traction": (3.868, 3.95, 6.644),
    "rear_traction": (3.098, 2.645, 4.497),
    "spin_slip": (0.459, 0.251, 0.385),
    "side_slip": (0.06, 0.171, 0.109),
    "side_slip_per_speed": (0.037, 0.003, 0.0),
    "gyration_radius": (0.138, 0.13, 0.136),
    "steering_lag": (0.339, 0.005, 0.154),
    "steering_gain": (0.789, 0.914, 0.909),
    "steering_trim": (1.06, 0.056, 0.409),
    "speed_gain": (1.118, 1.133, 1.049),
    "speed_fade": (0.042, 0.058, 0.017),
    "delay": (0.0, 0.2, 0.0),
    "max_steering": (45.0, 30.0, 30.0),
    "max_speed": (5.0, 4.0, 4.0),
}
"""For v4, v5 and v6. See docs/simulator.md for the logs."""
CARS = {
    name: Car(**{field: values[column] for field, values in _FITTED.items()})
    for column, name in enumerate(get_args(CarName))
}
