"""Hairpin/Grid-v0, for one agent or for many. See docs/python.md."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from sim.grid.library import DEFAULT_WORLD, load_world
from sim.grid.walkers import new_walkers, walk
from sim.grid.world import World

METADATA = {"render_modes": ["rgb_array"], "render_fps": 4}


class GridEnv(gymnasium.Env[int, Any]):
    metadata = METADATA

    def __init__(
        self, world: str | Path = DEFAULT_WORLD, render_mode: str | None = None, **rules: Any
    ) -> None:
        self.world, self.render_mode = load_world(str(world), rules), render_mode
        self.observation_space, self.action_space = _spaces(self.world)
        self._action = np.zeros(1, np.int64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._walkers = new_walkers(1, int(self.np_random.integers(2**63)))
        return self.step(0)[0], {}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < self.world.mdp.actions:
            raise ValueError(f"The action {action} is not in {self.action_space}.")
        self._action[0] = action
        walk(self.world.mdp, self.world.step_limit, self._walkers, self._action)
        _, state, _, reward, terminated, truncated = self._walkers.item()
        return state, reward, terminated, truncated, {}

    def render(self) -> Any:
        return _picture(self.world, self._walkers["state"][0]) if self.render_mode else None


class GridVectorEnv(VectorEnv[Any, Any, Any]):
    """An agent whose episode has ended starts its next on the following step."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int,
        world: str | Path = DEFAULT_WORLD,
        render_mode: str | None = None,
        **rules: Any,
    ) -> None:
        self.world, self.render_mode, self.num_envs = (
            load_world(str(world), rules),
            render_mode,
            num_envs,
        )
        self.single_observation_space, self.single_action_space = _spaces(self.world)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._walkers = new_walkers(self.num_envs, int(self.np_random.integers(2**63)))
        return self.step(np.zeros(self.num_envs, int))[0], {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        actions, mdp = np.ascontiguousarray(actions, np.int64), self.world.mdp
        if (
            actions.shape != (self.num_envs,)
            or not 0 <= actions.min() <= actions.max() < mdp.actions
        ):
            raise ValueError(f"The actions {actions} are not in {self.action_space}.")
        walk(mdp, self.world.step_limit, self._walkers, actions)
        state, reward, terminated, truncated = (
            self._walkers[name].copy() for name in ("state", "reward", "terminated", "truncated")
        )
        return state, reward, terminated, truncated, {}

    def render(self) -> Any:
        states = self._walkers["state"] if self.render_mode else None
        return None if states is None else tuple(_picture(self.world, state) for state in states)


def _spaces(world: World) -> tuple[Any, Any]:
    return Discrete(len(world.states)), Discrete(world.mdp.actions)


def _picture(world: World, state: int) -> NDArray[np.uint8]:
    from sim.render.grid_picture import draw_grid

    return draw_grid(world, state)
