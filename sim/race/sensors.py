"""What a policy is shown. `rays` takes the readings."""

import numpy as np
from numpy.typing import NDArray

Observations = NDArray[np.float32]

RAY_ANGLES = np.radians([-90, -65, -45, -30, -19, -11, -5, 0, 5, 11, 19, 30, 45, 65, 90])
"""From right to left, and closest together straight ahead, where the road is longest."""
RAY_RANGE = 6.0
RAY_COUNT = len(RAY_ANGLES)
RAYS_SIZE = RAY_COUNT + 4
"""The rays, then the car's speed, its yaw rate, and the steering and speed last commanded."""

RAY_MIDPOINT = 1.2
"""A ray of this many metres reads 0. The scale is finest near the car, where it matters."""
RAY_GAIN = 2.0


def ray_metres(observations: Observations) -> Observations:
    """Turn the rays' readings back into distances."""
    readings = observations[..., :RAY_COUNT] / RAY_GAIN
    return np.asarray(RAY_MIDPOINT * (1 + readings) / (1 - readings))
