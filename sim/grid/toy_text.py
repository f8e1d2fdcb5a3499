"""Gymnasium's toy-text environments, read from the models that they publish as `P`."""

from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np

from sim.grid.world import World, tabulate
from tracks.errors import InputError
from tracks.grid_map import MOVES

GAMMA = 0.99
STANDS = "RGYB"


def toy_text_ids() -> list[str]:
    return [id for id, spec in gymnasium.registry.items() if "toy_text" in str(spec.entry_point)]


def toy_text_world(id: str) -> World:
    env: Any = gymnasium.make(id).unwrapped
    if not hasattr(env, "P"):
        raise InputError(
            f"{id} publishes no table of its transitions, so it cannot be solved here."
        )
    rows = np.array(
        [
            (state, action, *outcome)
            for state, choices in env.P.items()
            for action, outcomes in choices.items()
            for outcome in outcomes
        ]
    )
    state, action, _, next_state, _, ends = rows.T.astype(np.int64)
    terminal = np.isin(np.arange(len(env.P)), next_state[ends > 0])
    starts = np.flatnonzero(env.initial_state_distrib)
    outcomes = [(state, action, next_state, rows[:, 2], rows[:, 4])]
    mdp = tabulate(int(env.action_space.n), terminal, starts, outcomes)

    if id.startswith("FrozenLake"):
        names, tiles = "L D R U", [b"".join(row).decode() for row in env.desc]
    elif id.startswith("CliffWalking"):
        names, tiles = "U R D L", ["." * 12] * 3 + ["S" + "C" * 10 + "G"]
    else:
        names = "D U R L pickup dropoff"
        lanes = [b"".join(row[1:-1]).decode() for row in env.desc[1:-1]]
        tiles = [lane.translate(str.maketrans(" " + STANDS, ".....")) for lane in lanes]
    world = World(
        id,
        mdp,
        GAMMA,
        gymnasium.spec(id).max_episode_steps or 1000,
        states=range(len(terminal)),
        actions=names.split(),
        moves=[MOVES.get(name) for name in names.split()],
        tiles=tiles,
        places=np.column_stack(np.divmod(np.arange(len(terminal)), len(tiles[0]))),
    )
    return _as_taxi(world, env) if id.startswith("Taxi") else world


def _as_taxi(world: World, env: Any) -> World:
    """Every other column of its board is the kerb or gap between two lanes."""
    row, column, passenger, destination = np.array([list(env.decode(s)) for s in world.states]).T
    stands = [(r, 2 * c) for r, c in env.locs]
    trips = [(p, d) for p in range(len(STANDS) + 1) for d in range(len(STANDS))]
    where = [*(f"at {stand}" for stand in STANDS), "aboard"]
    return replace(
        world,
        places=np.column_stack([row, 2 * column]),
        layers=passenger * len(STANDS) + destination,
        layer_names=[f"passenger {where[p]}, bound for {STANDS[d]}" for p, d in trips],
        layer_marks=[
            dict(zip(stands, STANDS, strict=True))
            | {stands[d]: f"{STANDS[d]}⚑"}
            | ({stands[p]: f"{STANDS[p]}☺"} if p < len(STANDS) else {})
            for p, d in trips
        ],
        agent="car",
    )
