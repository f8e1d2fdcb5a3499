"""Soft actor-critic (Haarnoja et al., 2018), with twin critics and a fixed entropy weight."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from agents.deep.architecture import CONTROLS, Architecture
from agents.deep.experience import Batch, Diagnostics, LearnerState
from agents.deep.hyperparameters import Hyperparameters
from agents.deep.network import VALUE_LOSSES, Network, Trainee, descend
from agents.deep.policy import LOG_SPREADS
from agents.deep.replay import SPAN, Replay
from agents.deep.reward_scale import RewardScale
from agents.deep.schedules import scheduled_lr
from sim.race.sensors import Observations

REPLAYS = 4
"""How often a step is learned from, on average."""
TAU = 0.01
MAX_REWARD = 1e4
"""In typical rewards. An old one may dwarf what has since become typical."""
TYPICAL_VALUE = 5.0
"""Rewards and entropy are scaled alike, so that a car which earns for ever is worth about this."""


def squash(outputs: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
    """Actions between -1 and 1, with a column for each, and the log of each one's density."""
    log_spreads = outputs[CONTROLS:].clamp(*LOG_SPREADS)
    unbounded = outputs[:CONTROLS] + log_spreads.exp() * noise
    log_slopes = 2 * (math.log(2) - unbounded - softplus(-2 * unbounded))  # of tanh
    log_normal = -noise.square() / 2 - log_spreads - math.log(math.tau) / 2
    return unbounded.tanh(), (log_normal - log_slopes).sum(0)


class SAC:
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
        self._scale = RewardScale(state, gamma=0.0)
        self._replay = Replay(architecture.sensors, settings.discount_factor)
        self.actor = Trainee("actor", state, architecture, device)
        names = "critic", "twin"
        self.critics = [Trainee(name, state, architecture, device) for name in names]
        self._slow = [Network(f"slow_{n}", state.weights, architecture, device) for n in names]

    def update(self, batch: Batch) -> Diagnostics:
        settings, tensor = self._settings, self.actor.tensor
        self._scale.scaled(batch)
        self._replay.add(batch)
        steps = int(batch.driving.sum())
        age = self.state.schedule_steps / settings.schedule_stretch
        lr = settings.lr or scheduled_lr(age, self._architecture) / 2
        unit = TYPICAL_VALUE * max(1 - settings.discount_factor, 0.01)
        scale = self.state.reward_scale or 1
        alpha, shares = settings.sac_alpha * unit, self._architecture.shares_embedding

        for _ in range(math.ceil(steps * REPLAYS / settings.batch_size)):
            drawn = self._replay.draw(settings.batch_size, self._rng)
            hints, later_hints = tensor(drawn.before.hints).T, tensor(drawn.after.hints).T
            rewards = np.clip(drawn.rewards / scale, -MAX_REWARD, MAX_REWARD) * SPAN * unit
            with torch.no_grad():
                seen, *seen_by_slow = self._embeddings(drawn.after.observations, self._slow)
                actions, log_probs = self._act(seen)
                future = torch.minimum(*_values(self._slow, seen_by_slow, later_hints, actions))
                targets = tensor(rewards) + tensor(drawn.discounts) * (future - alpha * log_probs)

            seen, *seen_by_critics = self._embeddings(drawn.before.observations, self.critics)
            values, twins = _values(self.critics, seen_by_critics, hints, tensor(drawn.actions).T)
            miss = VALUE_LOSSES[settings.loss_type]
            descend(miss(values, targets) + miss(twins, targets), lr, self.actor, *self.critics)

            # Layers that are shared learn from the critics alone.
            actions, log_probs = self._act(seen.detach() if shares else seen)
            fixed = [embedding.detach() for embedding in seen_by_critics]
            worth = torch.minimum(*_values(self.critics, fixed, hints, actions))
            descend((alpha * log_probs - worth).mean(), lr, self.actor)
            for slow, critic in zip(self._slow, self.critics, strict=True):
                for name, weight in slow.weights.items():
                    weight.lerp_(critic.weights[name].detach(), TAU)

        for trainee in (self.actor, *self.critics):
            trainee.keep()
        for slow in self._slow:
            slow.store(self.state.weights)
        self.state.schedule_steps += steps
        unexplained = (targets - values).var(correction=0) / (targets.var(correction=0) + 1e-12)
        return Diagnostics(-log_probs.mean().item(), None, None, 1 - unexplained.item(), lr)

    def _embeddings(self, observations: Observations, critics: Sequence[Network]) -> list[Tensor]:
        """The actor's, then each critic's."""
        inputs = self.actor.inputs(observations)
        own, shares = self.actor.embed(inputs), self._architecture.shares_embedding
        return [own, *(own if shares else critic.embed(inputs) for critic in critics)]

    def _act(self, embedding: Tensor) -> tuple[Tensor, Tensor]:
        noise = self._rng.standard_normal((CONTROLS, embedding.shape[1]), np.float32)
        return squash(self.actor.conclude(embedding), self.actor.tensor(noise))


def _values(
    critics: Sequence[Network], embeddings: list[Tensor], hints: Tensor, actions: Tensor
) -> tuple[Tensor, Tensor]:
    extras = torch.cat([hints, actions])
    one, other = (c.conclude(seen, extras)[0] for c, seen in zip(critics, embeddings, strict=True))
    return one, other
