"""Proximal policy optimisation (Schulman et al., 2017), with generalised advantage estimation."""

import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import huber_loss, mse_loss
from torch.optim.adam import adam

from agents.deep.experience import Batch, Diagnostics, LearnerState
from agents.deep.hyperparameters import Hyperparameters
from agents.deep.policy import LAYERS
from tracks.track import Floats

CLIP = 0.2
PEAK_LR, FLOOR_LR = 4e-3, 2e-4
LR_HALVING_STEPS = 1_000_000
SCALE_MEMORY = 0.95
"""The share of the reward scale that is kept from one iteration to the next."""
ADAM_SLOTS = ("mean", "square", "step")


def scheduled_lr(steps: int) -> float:
    """It does not depend on the budget, so a short run is the start of a longer one."""
    return FLOOR_LR + (PEAK_LR - FLOOR_LR) / (1 + math.pow(steps / LR_HALVING_STEPS, 1.5))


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
    """`update` changes the arrays of `state` in place: the tensors share their memory."""

    def __init__(self, state: LearnerState, settings: Hyperparameters, seed: int) -> None:
        self.state, self.settings = state, settings
        self._rng = np.random.default_rng(seed)
        self._returns_so_far: Floats | float = 0.0
        self._weights = {
            name: torch.from_numpy(array).requires_grad_() for name, array in state.weights.items()
        }
        for name, array in state.weights.items():
            for slot, shape in zip(ADAM_SLOTS, (array.shape, array.shape, (1,)), strict=True):
                state.adam.setdefault(f"{slot}.{name}", np.zeros(shape, np.float32))
        self._adam = [
            [torch.from_numpy(state.adam[f"{slot}.{name}"]) for name in state.weights]
            for slot in ADAM_SLOTS
        ]

    def forward(self, network: str, observations: Tensor) -> Tensor:
        """The outputs of "actor" or "critic", with a column for each row of `observations`."""
        signal = observations.T
        for layer in range(LAYERS):
            weight, bias = (
                self._weights[f"{network}.{layer}.{part}"] for part in ("weight", "bias")
            )
            signal = torch.addmm(bias, weight, signal.relu_() if layer else signal)
        return signal

    def update(self, batch: Batch) -> Diagnostics:
        settings = self.settings
        observations = torch.from_numpy(batch.observations).flatten(0, 1)
        with torch.no_grad():
            # In pieces that fit the processor's cache
            pieces = [self.forward("critic", piece)[0] for piece in torch.split(observations, 1024)]
        values = torch.cat(pieces).numpy().reshape(batch.observations.shape[:2])
        advantages = gae(
            self._scaled(batch), values, batch.ended, settings.discount_factor, settings.gae_lambda
        )
        returns = advantages + values[:-1]
        driven = advantages[batch.driving]
        explained = 1 - driven.var() / (returns[batch.driving].var() + 1e-12)
        advantages = (advantages - driven.mean()) / (driven.std() + 1e-8)

        actions = torch.from_numpy(batch.actions).flatten()
        columns = np.stack([batch.log_probs, advantages, returns], axis=-1, dtype=np.float32)
        targets = torch.from_numpy(columns).flatten(0, 1)
        value_loss = huber_loss if settings.loss_type == "huber" else mse_loss
        lr = settings.lr or scheduled_lr(self.state.schedule_steps)
        steps = np.flatnonzero(batch.driving)
        size = min(settings.batch_size, len(steps))
        for _ in range(settings.num_epochs):
            shuffled = self._rng.permutation(steps)[: len(steps) // size * size]
            for minibatch in torch.from_numpy(shuffled).view(-1, size):
                mb_observations = observations.index_select(0, minibatch)
                mb_log_probs, mb_advantages, mb_returns = targets.index_select(0, minibatch).T
                log_probs = self.forward("actor", mb_observations).log_softmax(0)
                taken = log_probs.gather(0, actions.index_select(0, minibatch)[None])[0]
                log_ratio = taken - mb_log_probs
                entropy = (log_probs.exp() * log_probs).sum() / -size
                loss = (
                    value_loss(self.forward("critic", mb_observations)[0], mb_returns)
                    - clipped_objective(log_ratio.exp(), mb_advantages)
                    - settings.beta_entropy * entropy
                )
                self._descend(loss, lr)
        self.state.schedule_steps += len(steps)

        drift = log_ratio.detach().numpy()
        return Diagnostics(
            entropy=entropy.item(),
            kl=float(np.mean(np.expm1(drift) - drift)),
            clip_fraction=float(np.mean(np.abs(np.expm1(drift)) > CLIP)),
            explained_variance=float(explained),
            lr=lr,
        )

    def _scaled(self, batch: Batch) -> Floats:
        """Rewards in units of the typical discounted return, so that their scale has no effect."""
        known = self.state.reward_scale
        unit = max(known, float(np.abs(batch.rewards).max()))  # in this unit, nothing overflows
        if unit == 0:
            return batch.rewards
        rewards = batch.rewards / unit
        returns, running = np.empty_like(rewards), self._returns_so_far * (known / unit)
        for t in range(len(rewards)):
            returns[t] = running * self.settings.discount_factor + rewards[t]
            running = returns[t] * ~batch.ended[t]
        memory = SCALE_MEMORY if known else 0.0
        square = float(np.square(returns[batch.driving]).mean())
        scale = math.sqrt(memory * (known / unit) ** 2 + (1 - memory) * square)
        self.state.reward_scale = min(scale * unit, 1e308)
        self._returns_so_far = running / scale
        return rewards / scale

    def _descend(self, loss: Tensor, lr: float) -> None:
        # The function, not torch.optim.Adam: the class takes a second to import torch's compiler.
        weights = list(self._weights.values())
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss, weights)]
        means, squares, steps = self._adam
        adam(
            weights, gradients, means, squares, [], steps, fused=True,
            lr=lr, beta1=0.9, beta2=0.999, eps=1e-5, weight_decay=0, amsgrad=False, maximize=False,
        )  # fmt: skip
