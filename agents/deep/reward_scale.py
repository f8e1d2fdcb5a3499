"""Measure rewards in their own typical size, so that their scale has no effect."""

import math

import numpy as np

from agents.deep.experience import Batch, LearnerState
from tracks.track import Floats

SCALE_MEMORY = 0.95
"""The share of the reward scale that is kept from one iteration to the next."""


class RewardScale:
    """Keeps the typical discounted return in a learner's state."""

    def __init__(self, state: LearnerState, gamma: float) -> None:
        self._state, self._gamma = state, gamma
        self._returns_so_far: Floats | float = 0.0

    def scaled(self, batch: Batch) -> Floats:
        """Take the batch into account, and give its rewards in the new unit."""
        known = self._state.reward_scale
        unit = max(known, float(np.abs(batch.rewards).max()))  # in this unit, nothing overflows
        if unit == 0:
            return batch.rewards
        rewards = batch.rewards / unit
        returns, running = np.empty_like(rewards), self._returns_so_far * (known / unit)
        for t in range(len(rewards)):
            returns[t] = running * self._gamma + rewards[t]
            running = returns[t] * ~batch.ended[t]
        memory = SCALE_MEMORY if known else 0.0
        square = float(np.square(returns[batch.driving]).mean())
        scale = math.sqrt(memory * (known / unit) ** 2 + (1 - memory) * square)
        self._state.reward_scale = min(scale * unit, 1e308)
        self._returns_so_far = running / scale
        return rewards / scale
