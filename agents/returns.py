"""Discounted returns."""

import numpy as np
from numpy.typing import NDArray

from tracks.track import Floats


def returns_of(rewards: Floats, gamma: float, ends: NDArray[np.bool_] | None = None) -> Floats:
    """From each step to the end of its episode. Each pass doubles the steps that are summed."""
    returns = rewards.astype(float)
    discounts = np.full(len(rewards), float(gamma)) * (True if ends is None else ~ends)
    discounts[-1:], span = 0, 1
    while discounts.any():
        returns[:-span] += discounts[:-span] * returns[span:]
        discounts[:-span] *= discounts[span:]
        span *= 2
    return returns
