"""Random numbers for kernels, from a stream that its owner carries."""

import numpy as np

from sim.jit import Record, inlined


@inlined
def uniform(owner: Record) -> float:
    """Uniform on [0, 1), from the record's `random_state` (Knuth's 64-bit linear congruence)."""
    multiplier, increment = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
    owner.random_state = owner.random_state * multiplier + increment
    return float(owner.random_state >> np.uint64(11)) / 2.0**53
