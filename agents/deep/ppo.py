"""Proximal policy optimisation (Schulman et al., 2017), with generalised advantage estimation."""

import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from agents.deep.architecture import Architecture
from agents.deep.experience import Batch, Diagnostics, LearnerState
from agents.deep.hyperparameters import Hyperparameters
from agents.deep.network import VALUE_LOSSES, Inputs, Trainee, descend
from agents.deep.policy import LOG_SPREADS
from agents.deep.reward_scale import RewardScale
from agents.deep.schedules import scheduled_entropy, scheduled_lr
from tracks.track import Floats

CLIP = 0.2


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
        self._embedder = self.actor if architecture.shares_embedding else self.critic

    def update(self, batch: Batch) -> Diagnostics:
        settings, tensor = self._settings, self.actor.tensor
        inputs = self.actor.inputs(batch.observations)
        hints = tensor(batch.hints).flatten(0, 1)
        values = self._values(inputs, hints, batch) if batch.values is None else batch.values
        advantages = gae(
            self._scale.scaled(batch), values, batch.ended, settings.discount_factor,
            settings.gae_lambda,
        )  # fmt: skip
        returns = advantages + values[:-1]
        driven = advantages[batch.driving]
        explained = 1 - driven.var() / (returns[batch.driving].var() + 1e-12)
        advantages = (advantages - driven.mean()) / (driven.std() + 1e-8)

        age = self.state.schedule_steps / settings.schedule_stretch
        lr = settings.lr or scheduled_lr(age, self._architecture)
        if (beta := settings.beta_entropy) is None:
            beta = scheduled_entropy(age, self._architecture)
        steps = np.flatnonzero(batch.driving)
        size = min(settings.batch_size, len(steps))
        epochs = [
            self._rng.permutation(steps)[: len(steps) // size * size]
            for _ in range(settings.num_epochs)
        ]
        minibatches = tensor(np.concatenate(epochs)).view(-1, size)
        b_actions = tensor(batch.actions).flatten(0, 1)
        b_targets = tensor(np.stack([batch.log_probs, advantages, returns], axis=-1)).flatten(0, 1)
        for minibatch in minibatches:
            mb_inputs, mb_hints = inputs.at(minibatch), hints.index_select(0, minibatch).T
            mb_log_probs, mb_advantages, mb_returns = b_targets.index_select(0, minibatch).T
            seen = self.actor.embed(mb_inputs)
            log_probs, entropy = self._judge(seen, b_actions.index_select(0, minibatch))
            # An e-greedy action may have had next to no chance, and its ratio would overflow.
            log_ratio = (log_probs - mb_log_probs).clamp(max=5)
            seen = seen if self._embedder is self.actor else self.critic.embed(mb_inputs)
            loss = (
                VALUE_LOSSES[settings.loss_type](
                    self.critic.conclude(seen, mb_hints)[0], mb_returns
                )
                - clipped_objective(log_ratio.exp(), mb_advantages)
                - beta * entropy
            )
            descend(loss, lr, self.actor, self.critic)
        self.actor.keep()
        self.critic.keep()
        self.state.schedule_steps += len(steps)

        drift = log_ratio.detach().cpu().numpy()
        return Diagnostics(
            entropy=entropy.item(),
            kl=float(np.mean(np.expm1(drift) - drift)),
            clip_fraction=float(np.mean(np.abs(np.expm1(drift)) > CLIP)),
            explained_variance=float(explained),
            lr=lr,
        )

    @torch.no_grad()
    def _values(self, inputs: Inputs, hints: Tensor, batch: Batch) -> NDArray[np.float32]:
        """Indexed [time, car], and 0 while a car is parked."""
        needed = np.vstack([batch.driving, batch.driving[-1:]])
        piece = min(max(self._settings.batch_size, 64), 1024)  # to fit the processor's cache
        pieces = [
            self.critic.conclude(
                self._embedder.embed(inputs.at(rows)), hints.index_select(0, rows).T
            )
            for rows in torch.split(self.critic.tensor(np.flatnonzero(needed)), piece)
        ]
        values = np.zeros(needed.shape, np.float32)
        values[needed] = torch.cat(pieces, dim=1)[0].cpu().numpy()
        return values

    def _judge(self, embedding: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        """The log probability of each action under the policy as it is now, and its entropy."""
        outputs = self.actor.conclude(embedding)
        if self._architecture.head == "categorical":
            log_probs = outputs.log_softmax(0)
            entropy = (log_probs.exp() * log_probs).sum() / -len(actions)
            return log_probs.gather(0, actions[None])[0], entropy
        log_spreads = self.actor.weights["log_spread"].clamp(*LOG_SPREADS)
        noise = (actions.T - outputs) / log_spreads.exp()
        log_scales = log_spreads + math.log(math.tau) / 2
        return -(noise.square() / 2 + log_scales).sum(0), (log_scales + 0.5).sum()
