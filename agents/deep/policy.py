"""The networks' weights, and the actor run in NumPy, so that driving needs no torch.

The actor and the critic share nothing. Each is two hidden layers of ReLUs, and takes its inputs
as columns, which is the faster layout for reducing over a handful of actions.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sim.race.sensors import Observations
from tracks.track import Floats

Weights = dict[str, NDArray[np.float32]]
"""Keyed as "actor.0.weight", "critic.2.bias" and so on."""
Choices = NDArray[np.int64]

HIDDEN = (64, 64)
LAYERS = len(HIDDEN) + 1


def initial_weights(inputs: int, actions: int, rng: np.random.Generator) -> Weights:
    """Orthogonal, with an actor that starts almost indifferent between its actions."""
    weights = {}
    for network, outputs, last_gain in (("actor", actions, 0.01), ("critic", 1, 1.0)):
        for layer, (columns, rows) in enumerate(pairwise((inputs, *HIDDEN, outputs))):
            q, r = np.linalg.qr(rng.standard_normal((max(rows, columns), min(rows, columns))))
            matrix = q * np.sign(np.diag(r)) * (last_gain if layer == LAYERS - 1 else 2**0.5)
            matrix = matrix if rows >= columns else matrix.T
            weights[f"{network}.{layer}.weight"] = np.ascontiguousarray(matrix, np.float32)
            weights[f"{network}.{layer}.bias"] = np.zeros((rows, 1), np.float32)
    return weights


def for_new_actions(weights: Weights, old: Floats, new: Floats) -> Weights:
    """Give each new action the output of the nearest old one, shared among its heirs."""
    if np.array_equal(old, new):
        return weights
    degrees_per_unit = np.array([1, 10])  # 1 m/s is about as big a change as 10 degrees
    nearest = np.linalg.norm((new[:, None] - old) * degrees_per_unit, axis=2).argmin(axis=1)
    heirs = np.bincount(nearest)[nearest, None].astype(np.float32)
    weight, bias = f"actor.{LAYERS - 1}.weight", f"actor.{LAYERS - 1}.bias"
    return weights | {
        weight: weights[weight][nearest],
        bias: weights[bias][nearest] - np.log(heirs),
    }


class Policy:
    def __init__(self, weights: Weights) -> None:
        self._layers = [
            (weights[f"actor.{layer}.weight"], weights[f"actor.{layer}.bias"])
            for layer in range(LAYERS)
        ]

    def logits(self, observations: Observations) -> NDArray[np.float32]:
        """A row for each action and a column for each car."""
        signal = observations.T
        for layer, (weight, bias) in enumerate(self._layers):
            if layer:
                np.maximum(signal, 0, out=signal)
            signal = weight @ signal
            signal += bias
        return signal

    def best(self, observations: Observations) -> Choices:
        return np.asarray(self.logits(observations).argmax(axis=0))

    def sample(
        self, observations: Observations, rng: np.random.Generator
    ) -> tuple[Choices, NDArray[np.float32]]:
        """An action for each car, and the log of the probability that it had."""
        logits = self.logits(observations)
        logits -= logits.max(axis=0)
        cumulative = np.exp(logits).cumsum(axis=0)
        total = cumulative[-1]
        actions = (cumulative[:-1] <= total * rng.random(len(total))).sum(axis=0)
        return actions, logits[actions, np.arange(len(total))] - np.log(total)
