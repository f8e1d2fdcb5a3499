"""A map as a world in which the agent walks from cell to cell."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.grid.world import Ints, World, tabulate
from tracks.errors import InputError
from tracks.grid_map import MOVES, WINDS, GridMap
from tracks.track import Floats


def tiles_of(grid: GridMap) -> NDArray[np.str_]:
    return np.array([list(row) for row in grid.rows])


def entry_rewards(grid: GridMap) -> Floats:
    tiles = tiles_of(grid)
    rewards: Floats = (tiles == "G") * grid.rules.goal_reward + (
        tiles == "H"
    ) * grid.rules.hole_reward
    for cell, prize in grid.prizes.items():
        rewards[cell] += prize
    return rewards


def require_start(grid: GridMap, starts: Ints) -> None:
    if not len(starts):
        raise InputError(f"{grid.name} has no start. Mark a cell with S.")


def walking_world(grid: GridMap) -> World:
    """State row * columns + column is that cell."""
    rules, tiles = grid.rules, tiles_of(grid)
    flat, states = tiles.ravel(), np.arange(tiles.size)
    terminal = np.isin(flat, list("#CGH"))
    starts = np.flatnonzero(~terminal if rules.start == "anywhere" else flat == "S")
    require_start(grid, starts)
    if (flat == "C").sum() * len(starts) > 200_000:
        raise InputError(f"{grid.name} has too many cliffs for so many starts. Mark fewer starts.")
    entering, walks = entry_rewards(grid).ravel(), ~terminal & ~np.isin(flat, ["A", "B"])

    outcomes: list[tuple[ArrayLike, ...]] = []
    names = rules.actions.split()
    for action, (down, right) in enumerate(MOVES[name] for name in names):
        sideways = [((right, -down), rules.slip / 2), ((-right, down), rules.slip / 2)]
        for move, chance in [((down, right), 1 - rules.slip), *sideways[: 2 * (rules.slip > 0)]]:
            landing = _landings(tiles, *move)
            bump = rules.bump_reward * (move != (0, 0))
            reward = rules.step_reward + np.where(landing == states, bump, entering[landing])
            falls = flat[landing] == "C"
            safe, fallen = walks & ~falls, states[walks & falls, None]
            outcomes.append((states[safe], action, landing[safe], chance, reward[safe]))
            outcomes.append((fallen, action, starts, chance / len(starts), rules.cliff_reward))
        for jump, pay in (("A", rules.a_reward), ("B", rules.b_reward)):
            if jump in flat:
                landings = states[flat == jump.lower()]
                if len(landings) != 1:
                    raise InputError(f"{grid.name}: jump {jump} needs one landing {jump.lower()}.")
                outcomes.append((states[flat == jump], action, landings[0], 1.0, pay))

    places = np.argwhere(np.ones(tiles.shape))
    return World(
        grid.name,
        tabulate(len(names), terminal, starts, outcomes),
        rules.gamma,
        rules.step_limit or min(max(1000, 10 * tiles.size), 1_000_000),
        states=list(map(tuple, places.tolist())),
        actions=names,
        moves=[MOVES[name] for name in names],
        tiles=grid.rows,
        places=places,
        goals=np.flatnonzero(flat == "G"),
        map=grid,
    )


def _landings(tiles: NDArray[np.str_], down: int, right: int) -> Ints:
    """Add the move and the wind of the cell being left, clip once, and stop short of any wall."""
    height, width = tiles.shape
    row, column = np.mgrid[:height, :width]
    wind = sum(int(strength) * (tiles == strength) for strength in WINDS)
    to_row, to_column = (row + down - wind).clip(0, height - 1), (column + right).clip(0, width - 1)
    for _ in range(len(WINDS) + 1):
        next_row = row + np.sign(to_row - row)
        free = tiles[next_row, to_column] != "#"
        row, column = np.where(free, next_row, row), np.where(free, to_column, column)
    return np.asarray(row * width + column).ravel()
