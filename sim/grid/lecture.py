"""The cleaning robot and machine replacement, from Lucian Bușoniu's lectures."""

import numpy as np

from sim.grid.world import World, tabulate

REVENUE = (1.0, 0.9, 0.8, 0.7, 0.6)
REPLACEMENT_COST = 1.0
WEAR = (
    (0.6, 0.3, 0.1, 0, 0),
    (0, 0.6, 0.3, 0.1, 0),
    (0, 0, 0.6, 0.3, 0.1),
    (0, 0, 0, 0.7, 0.3),
    (0, 0, 0, 0, 1),
)


def cleaning_robot(name: str, intended: float, stay: float, opposite: float) -> World:
    pay = (1, 0, 0, 0, 0, 5)
    outcomes = [
        (x, action, x + step * way, chance, pay[x + step * way])
        for x in range(1, 5)
        for action, step in enumerate((-1, 1))
        for way, chance in ((1, intended), (0, stay), (-1, opposite))
    ]
    return World(
        name,
        tabulate(2, np.array(pay) > 0, [2, 3], outcomes),
        gamma=0.5,
        step_limit=100,
        states=range(6),
        actions=(-1, 1),
        moves=((0, -1), (0, 1)),
        tiles=("P....T",),
        places=np.array([(0, x) for x in range(6)]),
        agent="robot",
    )


def machine_replacement(name: str) -> World:
    levels = np.arange(5)
    waiting = (levels[:, None], 0, levels, np.array(WEAR), np.array(REVENUE)[:, None])
    replacing = (levels, 1, 0, 1.0, REVENUE[0] - REPLACEMENT_COST)
    return World(
        name,
        tabulate(2, np.zeros(5, bool), [0], [waiting, replacing]),
        gamma=0.9,
        step_limit=20,
        states=range(1, 6),
        actions=("wait", "replace"),
        moves=(None, None),
        tiles=(".....",),
        places=np.array([(0, level) for level in levels]),
        agent="machine",
    )
