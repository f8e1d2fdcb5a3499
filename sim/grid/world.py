"""A world: a finite Markov decision process, and how its states lie on a board."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracks.grid_map import GridMap
from tracks.track import Floats

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


class MDP(NamedTuple):
    """A pair is numbered state * actions + action. Its outcomes are first[pair] to first[pair + 1].

    A terminal state has no outcomes, and is worth 0. Walls count as terminal.
    """

    actions: int
    first: Ints
    next_state: Ints
    probability: Floats
    reward: Floats
    terminal: Flags
    starts: Ints
    """Equally likely."""


def tabulate(
    actions: int, terminal: Flags, starts: ArrayLike, outcomes: Sequence[Sequence[ArrayLike]]
) -> MDP:
    """`outcomes` holds rows of (state, action, next state, probability, reward), in any order.

    The items of a row may be arrays, which stand for many rows.
    """
    columns = zip(*(np.broadcast_arrays(*row) for row in outcomes), strict=True)
    state, action, next_state, probability, reward = (
        np.concatenate([np.ravel(part) for part in column]) for column in columns
    )
    pairs = state * actions + action
    kept = np.flatnonzero((probability > 0) & ~terminal[state])
    kept = kept[np.argsort(pairs[kept], kind="stable")]
    return MDP(
        actions,
        np.searchsorted(pairs[kept], np.arange(len(terminal) * actions + 1)).astype(np.int64),
        next_state[kept].astype(np.int64),
        probability[kept].astype(float),
        reward[kept].astype(float),
        terminal,
        np.array(starts, np.int64),
    )


@dataclass(frozen=True, eq=False)
class World:
    name: str
    mdp: MDP
    gamma: float
    step_limit: int
    states: Sequence[Any]
    """What each state is called. A reward snippet is handed these, and the actions' names."""
    actions: Sequence[Any]
    moves: Sequence[tuple[int, int] | None]
    """Each action's direction on the board, as (down, right), if it has one."""
    tiles: Sequence[str]
    places: Ints
    """Each state's (row, column) among the tiles."""
    layers: Ints | None = None
    """Where states share a cell, which of `layer_names` each belongs to."""
    layer_names: Sequence[str] = ()
    layer_marks: Sequence[dict[tuple[int, int], str]] = ()
    goals: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    agent: str = "walker"
    map: GridMap | None = None
    snippet: str = ""
    """The user's code that its rewards came from, if they are not the world's own."""

    @cached_property
    def outcome_pairs(self) -> Ints:
        return np.repeat(np.arange(len(self.mdp.first) - 1), np.diff(self.mdp.first))

    @cached_property
    def board(self) -> Ints:
        """The state at each [layer, row, column], or -1. A gap is filled from another layer."""
        board = np.full((len(self.layer_names) or 1, len(self.tiles), len(self.tiles[0])), -1)
        board[0 if self.layers is None else self.layers, *self.places.T] = np.arange(
            len(self.places)
        )
        for layer in board:
            np.copyto(board, layer.copy(), where=board < 0)
        return board

    def with_rewards(self, rewards: Floats, snippet: str) -> "World":
        return replace(self, mdp=self.mdp._replace(reward=rewards), snippet=snippet)
