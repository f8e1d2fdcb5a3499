"""Tabulate a user's `reward(state, action, next_state)` over a world's transitions."""

from typing import Any

import numpy as np

from sim.grid.world import World
from sim.usercode.host import Host
from tracks.grid_map import MAX_REWARD
from tracks.track import Floats


class SnippetHost(Host):
    FUNCTION, ARGUMENTS = "reward", ("state", "action", "next_state")

    def tabulate(self, world: World) -> Floats:
        """A reward for each of the world's outcomes, from one call for each distinct transition."""
        self._load_copy(0, sim_time=lambda: 0.0)
        self.loaded = True
        count, function = len(world.states), self._functions[0]
        keys, outcomes = np.unique(
            world.outcome_pairs * count + world.mdp.next_state, return_inverse=True
        )
        rewards = []
        try:
            for key in keys.tolist():
                pair, next_state = divmod(key, count)
                state, action = divmod(pair, len(world.actions))
                self.busy_with = (
                    world.states[state],
                    world.actions[action],
                    world.states[next_state],
                )
                try:
                    result = function(*self.busy_with)
                except BaseException as error:
                    raise self._raised(error) from None
                rewards.append(self._as_number(result))
                if not abs(rewards[-1]) <= MAX_REWARD:
                    raise self._returned(result, copy=0, limit=f" within ±{MAX_REWARD:g}")
        finally:
            self.busy_with = None
        return np.array(rewards)[outcomes]

    def given(self) -> dict[str, Any]:
        return dict(zip(self.ARGUMENTS, self.busy_with, strict=True))
