"""Behaviour cloning: fit the actor to what a person did, for PPO or SAC to start from."""

import math

import numpy as np
import torch
from torch import Tensor

from agents.deep.architecture import CONTROLS, Architecture
from agents.deep.experience import Demonstration, LearnerState
from agents.deep.network import Trainee, descend

UPDATES, BATCH = 600, 128
LEARNING_RATES = {None: 5e-3, "compact": 2e-3, "exact": 4e-4}
LOG_SPREAD = math.log(0.35)
"""A continuous policy must still explore afterwards."""


def clone(
    state: LearnerState, architecture: Architecture, lessons: Demonstration, seed: int, device: str
) -> None:
    """Changes the weights of `state` in place, and leaves its optimiser fresh."""
    actor = Trainee("actor", LearnerState(state.weights), architecture, device)
    inputs, targets = actor.inputs(lessons.observations), actor.tensor(lessons.targets)
    minibatches = np.random.default_rng(seed).integers(len(targets), size=(UPDATES, BATCH))
    for update, minibatch in enumerate(actor.tensor(minibatches)):
        loss = _loss(actor(inputs.at(minibatch)), targets[minibatch].T, architecture)
        descend(loss, LEARNING_RATES[architecture.image] * (1 - update / UPDATES), actor)
    actor.keep()
    if architecture.head == "gaussian":
        state.weights["actor.log_spread"][:] = LOG_SPREAD


def _loss(outputs: Tensor, targets: Tensor, architecture: Architecture) -> Tensor:
    if architecture.head == "categorical":
        return -(targets * outputs.log_softmax(0)).sum(0).mean()
    if architecture.head == "gaussian":
        return (outputs - targets).square().mean()
    errors = outputs[:CONTROLS].tanh() - targets, outputs[CONTROLS:] - LOG_SPREAD
    return torch.cat(errors).square().mean()
