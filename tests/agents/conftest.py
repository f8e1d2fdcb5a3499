import numpy as np
import pytest

from agents.deep.architecture import HINTS, SHALLOW, architecture_of, initial_weights
from agents.deep.experience import Batch, LearnerState
from agents.deep.hyperparameters import Hyperparameters
from agents.deep.policy import Policy
from agents.deep.ppo import PPO
from agents.deep.sac import SAC
from sim.race.fleet import RAYS
from sim.race.sensors import blank_observations

TARGETS = np.array([[-0.6, 0.5], [0, -0.5], [0.6, 0]])


class Cues:
    """One-step episodes that pay for the action which the observation points at."""

    def __init__(self, head="categorical", sensors=RAYS, network=SHALLOW, **settings):
        self.architecture = architecture_of(sensors, network, head, 3)
        self.weights = initial_weights(self.architecture, np.random.default_rng(0))
        self.settings = Hyperparameters(**{"batch_size": 64} | settings)
        algorithm, device = SAC if head == "squashed" else PPO, settings.get("device", "cpu")
        self.learner = algorithm(
            LearnerState(self.weights), self.architecture, self.settings, 0, device
        )
        self.rng = np.random.default_rng(1)

    @property
    def policy(self):
        return Policy(self.weights, self.architecture, self.learner.actor.device)

    def seen(self, cues):
        seen = blank_observations(self.architecture.sensors, 3)
        for cue in range(3):
            seen.images[cue, :, 15 * cue : 15 * cue + 15] = 200
            seen.readings[cue, cue : cue + 1] = 1
        return seen.at(cues)

    def earned(self, cues, actions):
        if actions.ndim == 1:
            return (actions == cues) * 1.0
        return 1 - np.linalg.norm(actions.clip(-1, 1) - TARGETS[cues], axis=1)

    def learn(self, pay=lambda reward: reward, iterations=15, cars=256):
        for iteration in range(iterations):
            cues, yes = self.rng.integers(3, size=cars), np.ones((1, cars), bool)
            epsilon = self.settings.epsilon(iteration * cars)
            actions, log_probs = self.policy.sample(self.seen(cues), self.rng, epsilon)
            steps = actions[None], log_probs[None], pay(self.earned(cues, actions))[None]
            hints = np.zeros((2, cars, HINTS), np.float32)
            batch = Batch(self.seen(np.array([cues, cues])), hints, *steps, yes, yes)
            self.diagnostics = self.learner.update(batch)
        return self

    @property
    def share_right(self):
        cues = np.arange(3)
        return (self.earned(cues, self.policy.best(self.seen(cues))) > 0.75).mean()


@pytest.fixture
def cues():
    return Cues
