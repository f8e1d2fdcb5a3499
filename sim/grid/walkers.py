"""Agents that walk a world side by side, each by the actions that it is given."""

import numpy as np

from sim.dice import uniform
from sim.grid.world import MDP, Ints
from sim.jit import Records, kernel

WALKER = np.dtype(
    [
        ("random_state", "u8"),
        ("state", "i8"),
        ("steps", "i8"),
        ("reward", "f8"),
        ("terminated", "?"),
        ("truncated", "?"),
    ],
    align=True,
)


def new_walkers(count: int, seed: int) -> Records:
    """They are finished, so their first step starts them."""
    walkers = np.zeros(count, WALKER)
    walkers["random_state"] = np.random.SeedSequence(seed).generate_state(count, np.uint64)
    walkers["truncated"] = True
    return walkers


@kernel
def walk(mdp: MDP, step_limit: int, walkers: Records, actions: Ints) -> None:
    """One step each. A walker whose episode is over starts the next instead."""
    for index in range(len(walkers)):
        walker = walkers[index]
        luck = uniform(walker)
        if walker.terminated or walker.truncated:
            walker.state, walker.steps = mdp.starts[int(luck * len(mdp.starts))], 0
            walker.reward, walker.terminated, walker.truncated = 0.0, False, False
            continue
        pair = walker.state * mdp.actions + actions[index]
        outcome = mdp.first[pair]
        while outcome + 1 < mdp.first[pair + 1] and luck >= mdp.probability[outcome]:
            luck -= mdp.probability[outcome]
            outcome += 1
        walker.state, walker.reward = mdp.next_state[outcome], mdp.reward[outcome]
        walker.steps += 1
        walker.terminated = mdp.terminal[walker.state]
        walker.truncated = walker.steps >= step_limit and not walker.terminated
