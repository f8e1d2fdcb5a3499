"""Stable-Baselines3's PPO on Hairpin's own simulator and reward. Prints its steps a second."""

import sys
import time
from pathlib import Path

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv

from agents.deep.hyperparameters import Hyperparameters
from agents.deep.schedules import scheduled_entropy, scheduled_lr
from agents.garage.loading import load_model
from agents.processes import guard
from sim.race.cars import CARS
from sim.race.fleet import Fleet
from sim.race.reward import RewardHost


class FleetEnv(VecEnv):
    """As thin as SB3 allows: no monitor, no normaliser, and no new info dicts."""

    def __init__(self, model, size, seed):
        self.architecture = model.metadata.architecture(model.metadata.sensor, model.settings)
        rules, sensors = model.settings.rules(), self.architecture.sensors
        self.fleet = Fleet([model.home_track()], CARS[model.car], rules, size, seed, sensors)
        self.host = RewardHost(model.sources, self.fleet, seed)
        self.host.load()
        self.commands = model.space.table
        self.infos = [{} for _ in range(size)]
        images, readings = self.fleet.observations
        self.seen = images.transpose(0, 3, 1, 2) if sensors.eyes else readings
        limits = (0, 255) if sensors.eyes else (-np.inf, np.inf)
        observations = gymnasium.spaces.Box(*limits, self.seen.shape[1:], self.seen.dtype)
        super().__init__(size, observations, gymnasium.spaces.Discrete(len(self.commands)))

    def reset(self):
        return self.seen.copy()

    def step_async(self, actions):
        self.fleet.step(self.commands.take(actions, axis=0))

    def step_wait(self):
        rewards, ended = self.host.rewards(), self.fleet.reports["done"].copy()
        self.fleet.restart()
        return self.seen.copy(), rewards, ended, self.infos

    def get_attr(self, attr_name, indices=None):
        return [None] * self.num_envs

    def env_is_wrapped(self, wrapper_class, indices=None):
        return [False] * self.num_envs

    def set_attr(self, *args, **kwargs):
        raise NotImplementedError

    def env_method(self, *args, **kwargs):
        raise NotImplementedError

    def close(self):
        pass


class Convolutions(BaseFeaturesExtractor):
    """Shared by the actor and the critic, as ours are."""

    def __init__(self, space, convolutions):
        layers, channels = [], space.shape[0]
        for filters, kernel, stride in convolutions:
            layers += [torch.nn.Conv2d(channels, filters, kernel, stride), torch.nn.ReLU()]
            channels = filters
        stack = torch.nn.Sequential(*layers, torch.nn.Flatten())
        super().__init__(space, stack(torch.zeros(1, *space.shape)).shape[1])
        self.stack = stack

    def forward(self, images):
        return self.stack(images)


def matched(model, seed):
    ours = Hyperparameters(**model.tuned_settings)
    env = FleetEnv(model, ours.fleet_size, seed)
    layers = env.architecture.layers
    network = {"net_arch": list(layers.middle), "activation_fn": torch.nn.ReLU}
    if layers.convolutions:
        network["features_extractor_class"] = Convolutions
        network["features_extractor_kwargs"] = {"convolutions": layers.convolutions}
    return PPO(
        "MlpPolicy",
        env,
        learning_rate=scheduled_lr(0, env.architecture),
        n_steps=ours.rollout_steps,
        batch_size=ours.batch_size,
        n_epochs=ours.num_epochs,
        gamma=ours.discount_factor,
        gae_lambda=ours.gae_lambda,
        ent_coef=scheduled_entropy(0, env.architecture),
        policy_kwargs=network,
        seed=seed,
        device="cpu",
    )


def defaults(model, seed):
    return PPO("MlpPolicy", FleetEnv(model, 1, seed), seed=seed, device="cpu")


def rate(peer, threads, seconds):
    torch.set_num_threads(threads)
    peer.learn(1)  # one iteration, to warm up
    steps, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < seconds:
        peer.learn(1, reset_num_timesteps=False)
        steps += peer.n_steps * peer.n_envs
    return steps / elapsed


if __name__ == "__main__":
    settings, folder, seed, seconds = sys.argv[1:]
    torch.set_flush_denormal(True)
    guard.capture_output()  # a reward's printing costs the peer no more than it costs us
    peer = {"matched": matched, "defaults": defaults}[settings](load_model(Path(folder)), int(seed))
    print(max(rate(peer, threads, float(seconds)) for threads in (1, 2)), file=sys.__stdout__)
