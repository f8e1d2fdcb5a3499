"""An actor's choices. One without a camera runs in NumPy, so that driving needs no torch."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from agents.deep.architecture import CONTROLS, Architecture, Choices, Weights
from sim.race.sensors import Observations

if TYPE_CHECKING:
    from torch import Tensor

    from agents.deep.network import Network

LOG_SPREADS = (-5.0, 1.0)
"""The limits of a continuous policy's spread."""
LogProbs = NDArray[np.float32]


class Policy:
    def __init__(self, weights: Weights, architecture: Architecture, device: str = "cpu") -> None:
        self._weights, self._head = weights, architecture.head
        self._network: Network | None = None
        self._critic: Network | None = None
        self._embeddings: list[Tensor] = []
        if architecture.image:
            from agents.deep import network

            self._network = network.Network("actor", weights, architecture, device)
            if architecture.shares_embedding and self._head != "squashed":
                self._critic = network.Network("critic", weights, architecture, device)
        self._layers = [
            (weights[f"actor.middle.{layer}.weight"], weights[f"actor.middle.{layer}.bias"])
            for layer in range(len(architecture.layers.middle) + 1)
        ]

    def outputs(self, observations: Observations, remember: bool = False) -> NDArray[np.float32]:
        """A row for each output and a column for each car."""
        if self._network:
            kept = self._embeddings if remember and self._critic else None
            return self._network.outputs(observations, kept)
        signal = observations.readings.T
        for layer, (weight, bias) in enumerate(self._layers):
            if layer:
                np.maximum(signal, 0, out=signal)
            signal = weight @ signal
            signal += bias
        return signal

    def values(self, last: Observations, hints: NDArray[np.float32]) -> NDArray[np.float32] | None:
        """Of all that it has sampled for and then `last`, if the critic shares the actor's layers.

        That spares the learner a pass over every image.
        """
        if not self._critic:
            return None
        self.outputs(last, remember=True)
        return self._critic.values(self._embeddings, hints)

    def saliency(self, observation: Observations) -> NDArray[np.float32] | None:
        """Shaped as the one image that `observation` holds, if the policy has a camera."""
        return self._network.saliency(self._network.inputs(observation)) if self._network else None

    def best(self, observations: Observations) -> Choices:
        outputs = self.outputs(observations)
        if self._head == "categorical":
            return np.asarray(outputs.argmax(axis=0))
        return outputs.T if self._head == "gaussian" else np.tanh(outputs[:CONTROLS].T)

    def sample(
        self, observations: Observations, rng: np.random.Generator, epsilon: float | None = None
    ) -> tuple[Choices, LogProbs]:
        """A choice for each car, and for PPO the log of its probability under the policy."""
        outputs = self.outputs(observations, remember=True)
        if self._head == "categorical":
            return _categorical(outputs, rng, epsilon)
        is_squashed = self._head == "squashed"
        log_spreads = outputs[CONTROLS:] if is_squashed else self._weights["actor.log_spread"]
        log_spreads = log_spreads.clip(*LOG_SPREADS)
        noise = rng.standard_normal((CONTROLS, outputs.shape[1]), np.float32)
        choices = (outputs[:CONTROLS] + np.exp(log_spreads) * noise).T
        log_probs = -(noise**2 / 2 + log_spreads + np.float32(np.log(2 * np.pi) / 2)).sum(axis=0)
        return np.tanh(choices) if is_squashed else choices, log_probs


def _categorical(
    logits: NDArray[np.float32], rng: np.random.Generator, epsilon: float | None
) -> tuple[Choices, LogProbs]:
    logits -= logits.max(axis=0)
    cumulative = np.exp(logits)
    for before, row in pairwise(cumulative):  # four times as quick as cumsum down the columns
        row += before
    total = cumulative[-1]
    luck = rng.random(len(total))
    if epsilon is None:
        actions = (cumulative[:-1] <= total * luck).sum(axis=0)
    else:
        at_random = rng.integers(len(logits), size=len(luck))
        actions = np.where(luck < epsilon, at_random, logits.argmax(axis=0))
    return actions, logits[actions, np.arange(len(total))] - np.log(total)
