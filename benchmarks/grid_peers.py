"""Q-learning on Gymnasium's cliff, by a plain NumPy loop or by MushroomRL. Prints steps a second.

It imports nothing of Hairpin's, since MushroomRL needs an environment of its own: it depends on
pygame, which cannot be installed beside pygame-ce.
"""

import sys
import time

import gymnasium
import numpy as np

ALPHA, EPSILON = 0.2, 0.1


def numpy_loop(steps, seed):
    env, rng = gymnasium.make("CliffWalking-v1"), np.random.default_rng(seed)
    q = np.zeros((env.observation_space.n, env.action_space.n))
    state, _ = env.reset(seed=seed)
    started = time.perf_counter()
    for _ in range(steps):
        action = rng.integers(4) if rng.random() < EPSILON else q[state].argmax()
        next_state, reward, ended, _, _ = env.step(action)
        q[state, action] += ALPHA * (reward + q[next_state].max() - q[state, action])
        state = env.reset()[0] if ended else next_state
    return time.perf_counter() - started


def mushroom(steps, seed):
    from mushroom_rl.algorithms.value import QLearning
    from mushroom_rl.core import Core
    from mushroom_rl.environments import FiniteMDP
    from mushroom_rl.policy import EpsGreedy
    from mushroom_rl.utils.parameters import Parameter

    np.random.seed(seed)
    cliff = gymnasium.make("CliffWalking-v1").unwrapped
    chances, rewards = np.zeros((2, 48, 4, 48))
    for state in range(47):  # the goal's row stays empty, which makes it terminal
        for action, [(chance, next_state, reward, _)] in cliff.P[state].items():
            chances[state, action, next_state], rewards[state, action, next_state] = chance, reward
    world = FiniteMDP(chances, rewards, cliff.initial_state_distrib, gamma=1.0)
    core = Core(QLearning(world.info, EpsGreedy(Parameter(EPSILON)), Parameter(ALPHA)), world)
    started = time.perf_counter()
    core.learn(n_steps=steps, n_steps_per_fit=1, quiet=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    peer, steps, seed = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    print(steps / {"numpy": numpy_loop, "mushroom": mushroom}[peer](steps, seed))
