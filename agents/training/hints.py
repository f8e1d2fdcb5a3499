"""What a critic is told besides the sensors. The actor never is, and none of it shows the road.

A critic only judges actions, so hints do not change which policy earns the most.
They take out two kinds of noise that would drown what an action earned.
"""

import numpy as np
from numpy.typing import NDArray

from agents.deep.architecture import CONTROLS
from sim.race.fleet import Fleet
from tracks.track import Floats

FINISH_METRES = np.array([4, 16], np.float32)
"""A finished lap is terminal, and no sensor shows it coming: its nearness, on these scales."""
FADING = np.array([0.7, 0.3, 0.12], np.float32)
"""One image shows no motion: the car's own past commands, averaged at these rates."""
UNITS = np.array([20, 2], np.float32)


class Hints:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._latest = np.zeros((len(FADING), CONTROLS, len(fleet)), np.float32)

    def start(self) -> None:
        self._history, self._metres_left = [self._latest], [self._fleet.metres_left()]

    def forget(self, cars: NDArray[np.bool_]) -> None:
        self._latest = self._latest * ~cars

    def add(self, commands: Floats, ended: NDArray[np.bool_]) -> None:
        """After a step, and any restarts."""
        change = commands.T.astype(np.float32) - self._latest
        self._latest = (self._latest + FADING[:, None, None] * change) * ~ended
        self._history.append(self._latest)
        self._metres_left.append(self._fleet.metres_left())

    def table(self) -> NDArray[np.float32]:
        """Since the start, indexed [time, car, hint]."""
        metres = np.array(self._metres_left, np.float32).clip(0)[:, None]
        averages = np.array(self._history) / UNITS[:, None] - np.array([[0], [1]], np.float32)
        hints = (
            2 * np.exp(-metres / FINISH_METRES[:, None]),
            averages.reshape(len(metres), -1, metres.shape[2]),
        )
        return np.ascontiguousarray(np.hstack(hints).transpose(0, 2, 1))
