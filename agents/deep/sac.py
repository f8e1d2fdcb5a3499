"""Soft actor-critic (Haarnoja et al., 2018), with twin critics and a fixed entropy weight."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from agents.deep.architecture import CONTROLS, Architecture
from agents.deep.experience import Batch, Diagnostics, LearnerState
from agents.deep.hyperparameters import Hyperparameters
from agents.deep.network import VALUE_LOSSES, Inputs, Network, Trainee
from agents.deep.policy import LOG_SPREADS
from agents.deep.replay import Replay
from agents.deep.scales import RewardScale, scheduled_lr

REPLAYS = 8
"""How often a step is learned from, on average."""
TAU = 0.01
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
        self._scale, self._replay = RewardScale(state, gamma=0.0), Replay(architecture.sensors)
        self.actor = Trainee("actor", state, architecture, device)
        names = "critic", "twin"
        self.critics = [Trainee(name, state, architecture, device) for name in names]
        self._slow = [Network(f"slow_{n}", state.weights, architecture, device) for n in names]

    def update(self, batch: Batch) -> Diagnostics:
        settings, tensor = self._settings, self.actor.tensor
        self._scale.scaled(batch)
        self._replay.add(batch)
        steps = int(batch.driving.sum())
        lr = settings.lr or scheduled_lr(self.state.schedule_steps, self._architecture) / 2
        unit = TYPICAL_VALUE * max(1 - settings.discount_factor, 0.01)
        alpha = settings.sac_alpha * unit

        for _ in range(math.ceil(steps * REPLAYS / settings.batch_size)):
            drawn = self._replay.draw(settings.batch_size, self._rng)
            before, after = self.actor.inputs(drawn.before), self.actor.inputs(drawn.after)
            rewards = np.clip(drawn.rewards / (self.state.reward_scale or 1), -1e4, 1e4) * unit
            with torch.no_grad():
                actions, log_probs = self._act(after)
                future = torch.minimum(*(slow(after, actions)[0] for slow in self._slow))
                discounts = tensor(settings.discount_factor * ~drawn.ended)
                targets = tensor(rewards) + discounts * (future - alpha * log_probs)

            embeddings = []
            for critic in self.critics:
                embeddings.append(critic.embed(before))
                values = critic.conclude(embeddings[-1], tensor(drawn.actions).T)[0]
                critic.descend(VALUE_LOSSES[settings.loss_type](values, targets), lr)

            actions, log_probs = self._act(before)
            worth = torch.minimum(
                *(
                    critic.conclude(embedding.detach(), actions)[0]
                    for critic, embedding in zip(self.critics, embeddings, strict=True)
                )
            )
            self.actor.descend((alpha * log_probs - worth).mean(), lr)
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

    def _act(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        noise = self._rng.standard_normal((CONTROLS, len(inputs.readings)), np.float32)
        return squash(self.actor(inputs), self.actor.tensor(noise))
