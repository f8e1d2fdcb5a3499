"""Stable-Baselines3's PPO on Hairpin's own simulator and reward. Prints its steps a second."""

import argparse
import time

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

from agents.deep.policy import HIDDEN
from agents.deep.ppo import PEAK_LR
from agents.garage.actions import command_table
from agents.garage.model import new_model
from sim.race.cars import CARS
from sim.race.fleet import Fleet
from sim.race.reward import RewardHost
from sim.race.sensors import RAYS_SIZE
from tracks.library import load_track


class FleetEnv(VecEnv):
    """As thin as SB3 allows: no monitor, no normaliser, and no new info dicts."""

    def __init__(self, track, car, size, seed):
        model = new_model()
        self.fleet = Fleet([load_track(track)], CARS[car], model.settings.rules(), size, seed)
        self.host = RewardHost(model.sources, self.fleet, seed)
        self.host.load()
        self.commands = command_table(model.actions)
        self.infos = [{} for _ in range(size)]
        observations = gymnasium.spaces.Box(-np.inf, np.inf, (RAYS_SIZE,))
        super().__init__(size, observations, gymnasium.spaces.Discrete(len(self.commands)))

    def reset(self):
        return self.fleet.observations.copy()

    def step_async(self, actions):
        self.fleet.step(self.commands.take(actions, axis=0))

    def step_wait(self):
        rewards, ended = self.host.rewards(), self.fleet.reports["done"].copy()
        self.fleet.restart()
        return self.fleet.observations.copy(), rewards, ended, self.infos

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


def matched(track, car, seed):
    ours = new_model().settings
    return PPO(
        "MlpPolicy",
        FleetEnv(track, car, ours.fleet_size, seed),
        learning_rate=PEAK_LR,
        n_steps=ours.rollout_steps,
        batch_size=ours.batch_size,
        n_epochs=ours.num_epochs,
        gamma=ours.discount_factor,
        gae_lambda=ours.gae_lambda,
        ent_coef=ours.beta_entropy,
        policy_kwargs={"net_arch": list(HIDDEN), "activation_fn": torch.nn.ReLU},
        seed=seed,
        device="cpu",
    )


def defaults(track, car, seed):
    return PPO("MlpPolicy", FleetEnv(track, car, 1, seed), seed=seed, device="cpu")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", choices=["matched", "defaults"])
    for name, kind in (
        ("track", str),
        ("car", str),
        ("seed", int),
        ("steps", int),
        ("threads", int),
    ):
        parser.add_argument(name, type=kind)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    peer = {"matched": matched, "defaults": defaults}[args.settings](
        args.track, args.car, args.seed
    )
    peer.learn(1)  # one iteration, to warm up
    started = time.perf_counter()
    peer.learn(args.steps)
    print(peer.num_timesteps / (time.perf_counter() - started))
