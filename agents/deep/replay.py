"""The latest steps, for SAC to learn from again."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.deep.architecture import CONTROLS, Choices
from agents.deep.experience import Batch
from sim.race.sensors import Observations, Sensors, blank_observations
from tracks.track import Floats

MAX_STEPS, MAX_BYTES = 200_000, 256_000_000


class Steps(NamedTuple):
    before: Observations
    actions: Choices
    rewards: Floats
    ended: NDArray[np.bool_]
    after: Observations


class Replay:
    def __init__(self, sensors: Sensors) -> None:
        self._size = size = min(MAX_STEPS, MAX_BYTES // (2 * sensors.bytes_a_step))
        self._before, self._after = (blank_observations(sensors, size) for _ in range(2))
        self._actions = np.zeros((size, CONTROLS), np.float32)
        self._rewards, self._ended = np.zeros(size), np.zeros(size, bool)
        self._added = 0

    def add(self, batch: Batch) -> None:
        times, cars = (index[-self._size :] for index in batch.driving.nonzero())
        rows = (self._added + np.arange(len(times))) % self._size
        self._added += len(rows)
        for kept, when in ((self._before, times), (self._after, times + 1)):
            kept.images[rows], kept.readings[rows] = batch.observations.at((when, cars))
        self._actions[rows] = batch.actions[times, cars]
        self._rewards[rows], self._ended[rows] = (
            batch.rewards[times, cars],
            batch.ended[times, cars],
        )

    def draw(self, count: int, rng: np.random.Generator) -> Steps:
        rows = rng.integers(min(self._added, self._size), size=count)
        return Steps(
            self._before.at(rows),
            self._actions[rows],
            self._rewards[rows],
            self._ended[rows],
            self._after.at(rows),
        )
