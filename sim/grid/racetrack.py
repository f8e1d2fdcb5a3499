"""A map as Sutton & Barto's racetrack, where actions change a car's speed up and to the right."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from sim.grid.walk import entry_rewards, require_start, tiles_of
from sim.grid.world import World, tabulate
from tracks.errors import InputError
from tracks.grid_map import GridMap

SPEEDS = 5
PUSHES = list(product((-1, 0, 1), repeat=2))
MAX_SIZE = 40_000
"""Road cells times start cells, since each crash has an outcome for each start."""


def racetrack_world(grid: GridMap) -> World:
    rules, tiles = grid.rules, tiles_of(grid)
    if unknown := set(tiles.flat) - set(".#SG"):
        raise InputError(f"{grid.name}: a racetrack has only . # S and G. Remove {min(unknown)}.")
    if (tiles != "#").sum() * max((tiles == "S").sum(), 8) > MAX_SIZE:
        raise InputError(
            f"{grid.name} is too large for a racetrack. Use less road, or fewer starts."
        )

    # Only a start or a finish has a state at rest, and a finish has no other.
    exists = np.zeros((*tiles.shape, SPEEDS, SPEEDS), bool)
    exists[np.isin(tiles, [".", "S"])] = True
    exists[..., 0, 0] = np.isin(tiles, ["S", "G"])
    labels = np.argwhere(exists)
    number = np.cumsum(exists).reshape(exists.shape) - 1
    row, column, up, right = labels.T
    states, terminal = np.arange(len(labels)), tiles[row, column] == "G"
    starts = number[tiles == "S", 0, 0]
    require_start(grid, starts)
    fenced, entering = np.pad(tiles, SPEEDS, constant_values="#"), entry_rewards(grid)

    results = {}
    for push in PUSHES:
        new_up, new_right = (
            (up + push[0]).clip(0, SPEEDS - 1),
            (right + push[1]).clip(0, SPEEDS - 1),
        )
        stalls = new_up + new_right == 0
        new_up, new_right = np.where(stalls, up, new_up), np.where(stalls, right, new_right)
        cells = np.maximum(np.maximum(new_up, new_right), 1)
        to_row, to_column, met = row, column, tiles[row, column]
        for i in range(1, SPEEDS):
            goes_on = (i <= cells) & (met != "#") & (met != "G")
            to_row = np.where(goes_on, row - (2 * i * new_up + cells) // (2 * cells), to_row)
            to_column = np.where(
                goes_on, column + (2 * i * new_right + cells) // (2 * cells), to_column
            )
            met = fenced[to_row + SPEEDS, to_column + SPEEDS]
        safe, rolling = met != "#", met != "G"
        landing = (
            to_row[safe],
            to_column[safe],
            (new_up * rolling)[safe],
            (new_right * rolling)[safe],
        )
        results[push] = safe, number[landing], rules.step_reward + entering[landing[:2]]

    outcomes: list[tuple[ArrayLike, ...]] = []
    crash = rules.step_reward + rules.bump_reward
    for action, push in enumerate(PUSHES):
        crashing = np.zeros(len(states))
        for (safe, landed, reward), chance in (
            (results[push], 1 - rules.slip),
            (results[0, 0], rules.slip),
        ):
            outcomes.append((states[safe], action, landed, chance, reward))
            crashing += chance * ~safe
        may = crashing > 0
        outcomes.append(
            (states[may, None], action, starts, crashing[may, None] / len(starts), crash)
        )

    return World(
        grid.name,
        tabulate(len(PUSHES), terminal, starts, outcomes),
        rules.gamma,
        rules.step_limit or 1000,
        states=list(map(tuple, labels.tolist())),
        actions=PUSHES,
        moves=[(-push_up, push_right) for push_up, push_right in PUSHES],
        tiles=grid.rows,
        places=labels[:, :2],
        layers=up * SPEEDS + right,
        layer_names=[f"speed {u} up, {r} right" for u, r in product(range(SPEEDS), repeat=2)],
        goals=states[terminal],
        agent="car",
        map=grid,
    )
