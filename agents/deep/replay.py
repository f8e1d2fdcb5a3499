"""The latest steps, for SAC to learn from again."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.deep.architecture import CONTROLS, HINTS, Choices
from agents.deep.experience import Batch
from sim.race.sensors import Observations, Sensors, blank_observations
from tracks.track import Floats

MAX_STEPS, MAX_BYTES = 200_000, 256_000_000
SPAN = 4
"""An action is judged by this many real rewards, where the episode and the batch have them."""


class Moments(NamedTuple):
    observations: Observations
    hints: NDArray[np.float32]

    def at(self, rows: NDArray[np.intp]) -> "Moments":
        return Moments(self.observations.at(rows), self.hints[rows])


class Spans(NamedTuple):
    before: Moments
    actions: Choices
    rewards: Floats
    """Their discounted sum, divided by SPAN so that the largest cannot overflow."""
    discounts: Floats
    """For the value of what came after: 0 if the episode ended."""
    after: Moments


class Replay:
    def __init__(self, sensors: Sensors, gamma: float) -> None:
        self._size = size = min(MAX_STEPS, MAX_BYTES // (2 * sensors.bytes_a_step))
        before, after = (
            Moments(blank_observations(sensors, size), np.zeros((size, HINTS), np.float32))
            for _ in range(2)
        )
        actions = np.zeros((size, CONTROLS), np.float32)
        self._kept = Spans(before, actions, np.zeros(size), np.zeros(size), after)
        self._gamma, self._added = gamma, 0

    def add(self, batch: Batch) -> None:
        starts, cars = (index[-self._size :] for index in batch.driving.nonzero())
        rows, kept = (self._added + np.arange(len(cars))) % self._size, self._kept
        self._added += len(rows)
        ends, rewards, discounts = starts.copy(), np.zeros(len(rows)), np.ones(len(rows))
        for _ in range(SPAN):
            goes_on = (discounts > 0) & (ends < len(batch.rewards))
            step = ends[goes_on], cars[goes_on]
            rewards[goes_on] += discounts[goes_on] * batch.rewards[step] / SPAN
            discounts[goes_on] *= self._gamma * ~batch.ended[step]
            ends += goes_on
        kept.actions[rows] = batch.actions[starts, cars]
        kept.rewards[rows], kept.discounts[rows] = rewards, discounts
        for ((images, readings), hints), times in ((kept.before, starts), (kept.after, ends)):
            images[rows], readings[rows] = batch.observations.at((times, cars))
            hints[rows] = batch.hints[times, cars]

    def draw(self, count: int, rng: np.random.Generator) -> Spans:
        rows, kept = rng.integers(min(self._added, self._size), size=count), self._kept
        return Spans(
            kept.before.at(rows),
            kept.actions[rows],
            kept.rewards[rows],
            kept.discounts[rows],
            kept.after.at(rows),
        )
