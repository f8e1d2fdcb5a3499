"""Proximal policy optimisation (Schulman et al., 2017), with generalised advantage estimation."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from agents.deep.architecture import Architecture
from agents.deep.experience import Batch, Diagnostics, LearnerState
from agents.deep.hyperparameters import Hyperparameters
from agents.deep.network import VALUE_LOSSES, Inputs, Trainee
from agents.deep.policy import LOG_SPREADS
from agents.deep.scales import RewardScale, scheduled_lr
from tracks.track import Floats

CLIP = 0.2
import os

HINT = float(os.environ.get("HINT", 2))
HINT_METRES = np.array([4, 16], np.float32)
"""A finished lap is terminal, and no sensor shows it coming. The critic is told how near it is, on
these scales, or the shock at each finish would drown what the actions earned."""


def gae(
    rewards: Floats,
    values: NDArray[np.floating],
    ended: NDArray[np.bool_],
    gamma: float,
    lam: float,
) -> Floats:
    """Advantages, indexed [time, car]. Every ending is terminal; only the cut bootstraps."""
    discounts = gamma * ~ended
    advantages: Floats = rewards + discounts * values[1:] - values[:-1]
    for t in reversed(range(len(rewards) - 1)):
        advantages[t] += lam * discounts[t] * advantages[t + 1]
    return advantages


def clipped_objective(ratio: Tensor, advantages: Tensor) -> Tensor:
    return torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages).mean()


class PPO:
    """`update` changes the arrays of `state` in place."""

    def __init__(
        self,
        state: LearnerState,
        architecture: Architecture,
        settings: Hyperparameters,
        seed: int,
        device: str = "cpu",
    ) -> None:
        self.state, self._architecture, self._settings = state, architecture, settings
        self._rng = np.random.default_rng(seed)
        self._scale = RewardScale(state, settings.discount_factor)
        self.actor = Trainee("actor", state, architecture, device)
        self.critic = Trainee("critic", state, architecture, device)
        # Convolutions leave Python free for long enough that the critic can learn on another core.
        self._beside = None
        if architecture.image and device == "cpu":
            self._beside = ThreadPoolExecutor(1, initializer=lambda: torch.set_flush_denormal(True))

    def update(self, batch: Batch) -> Diagnostics:
        settings, tensor = self._settings, self.actor.tensor
        inputs = self.actor.inputs(batch.observations)
        hints = tensor(np.exp(-batch.metres_left.reshape(-1, 1).clip(0) / HINT_METRES)) * HINT
        values = self._values(inputs, hints, batch)
        advantages = gae(
            self._scale.scaled(batch), values, batch.ended, settings.discount_factor,
            settings.gae_lambda,
        )  # fmt: skip
        returns = advantages + values[:-1]
        driven = advantages[batch.driving]
        explained = 1 - driven.var() / (returns[batch.driving].var() + 1e-12)
        advantages = (advantages - driven.mean()) / (driven.std() + 1e-8)

        lr = settings.lr or scheduled_lr(self.state.schedule_steps, self._architecture)
        steps = np.flatnonzero(batch.driving)
        size = min(settings.batch_size, len(steps))
        epochs = [
            self._rng.permutation(steps)[: len(steps) // size * size]
            for _ in range(settings.num_epochs)
        ]
        minibatches = tensor(np.concatenate(epochs)).view(-1, size)
        b_actions, b_log_probs, b_advantages, b_returns = (
            tensor(column).flatten(0, 1)
            for column in (batch.actions, batch.log_probs, advantages, returns)
        )

        def teach_critic() -> None:
            for minibatch in minibatches:
                mb_values = self.critic(inputs.at(minibatch), hints.index_select(0, minibatch).T)[0]
                loss = VALUE_LOSSES[settings.loss_type](mb_values, b_returns[minibatch])
                self.critic.descend(loss, lr)

        lesson = self._beside.submit(teach_critic) if self._beside else teach_critic()
        for minibatch in minibatches:
            log_probs, entropy = self._judge(inputs.at(minibatch), b_actions[minibatch])
            log_ratio = log_probs - b_log_probs[minibatch]
            # An e-greedy action may have had next to no chance, and its ratio would overflow.
            objective = clipped_objective(log_ratio.clamp(max=5).exp(), b_advantages[minibatch])
            self.actor.descend(-objective - settings.beta_entropy * entropy, lr)
        if lesson:
            lesson.result()
        self.actor.keep()
        self.critic.keep()
        self.state.schedule_steps += len(steps)

        drift = log_ratio.detach().clamp(max=5).cpu().numpy()
        return Diagnostics(
            entropy=entropy.item(),
            kl=float(np.mean(np.expm1(drift) - drift)),
            clip_fraction=float(np.mean(np.abs(np.expm1(drift)) > CLIP)),
            explained_variance=float(explained),
            lr=lr,
        )

    def _values(self, inputs: Inputs, hints: Tensor, batch: Batch) -> NDArray[np.float32]:
        """Indexed [time, car], and 0 while a car is parked."""
        needed = np.vstack([batch.driving, batch.driving[-1:]])
        if not needed.all():
            rows = self.critic.tensor(np.flatnonzero(needed))
            inputs, hints = inputs.at(rows), hints[rows]
        values = np.zeros(needed.shape, np.float32)
        values[needed] = self.critic.outputs(inputs, hints.T)[0]
        return values

    def _judge(self, inputs: Inputs, actions: Tensor) -> tuple[Tensor, Tensor]:
        """The log probability of each action under the policy as it is now, and its entropy."""
        outputs = self.actor(inputs)
        if self._architecture.head == "categorical":
            log_probs = outputs.log_softmax(0)
            entropy = (log_probs.exp() * log_probs).sum() / -len(actions)
            return log_probs.gather(0, actions[None])[0], entropy
        log_spreads = self.actor.weights["log_spread"].clamp(*LOG_SPREADS)
        noise = (actions.T - outputs) / log_spreads.exp()
        log_scales = log_spreads + math.log(math.tau) / 2
        return -(noise.square() / 2 + log_scales).sum(0), (log_scales + 0.5).sum()
