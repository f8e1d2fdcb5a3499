"""Hairpin/Circuit-v0, for one car or for many. See docs/python.md."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from agents.garage.actions import Discrete
from agents.gym.circuits import Circuits
from sim.race.rules import STEPS_PER_SECOND, Status

METADATA = {"render_modes": ["rgb_array"], "render_fps": STEPS_PER_SECOND}
STATUS_NAMES = [status.name.lower() for status in Status]
Flags = NDArray[np.bool_]


class CircuitEnv(gymnasium.Env[Any, Any]):
    metadata = METADATA

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        self._circuits, self.render_mode, self._has_begun = (
            Circuits(1, **options),
            render_mode,
            False,
        )
        self.observation_space = self._circuits.observation_space
        self.action_space = self._circuits.action_space
        space = self._circuits.space
        self._commands = (
            dict(enumerate(space.table[:, None])) if isinstance(space, Discrete) else {}
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        circuits = self._circuits
        if seed is not None or not self._has_begun:
            circuits.begin(int(self.np_random.integers(2**32)))
        else:
            if circuits.track.is_endless:
                upcoming = circuits.fleet.episodes_started % 2  # a lone car alternates between two
                circuits.fleet.replace_track(upcoming, circuits.supply.next_track())
            circuits.fleet.cars["done"] = True
            circuits.fleet.restart()
        self._has_begun, self._report = True, circuits.fleet.reports[0]
        return circuits.observe(0), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        circuits, report = self._circuits, self._report
        if not self._commands:
            command = _checked_commands(circuits, np.asarray(action)[None])
        elif (command := self._commands.get(int(action))) is None:
            raise ValueError(f"The action {action} is not in {self.action_space}.")
        circuits.fleet.step(command)
        reward = circuits.rewards().item()
        if not report["done"]:
            return circuits.observe(0), reward, False, False, {}
        is_cut = bool(report["status"] == Status.TIME_UP)
        info = {
            "status": STATUS_NAMES[report["status"]],
            "progress": float(report["progress"]),
            "seconds": float(report["lap_time"] or report["race_time"]),
        }
        return circuits.observe(0), reward, not is_cut, is_cut, info

    def render(self) -> Any:
        return self._circuits.picture(0) if self.render_mode else None


class CircuitVectorEnv(VectorEnv[Any, Any, Any]):
    """A car whose episode has ended starts its next on the following step, whatever its action."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int, render_mode: str | None = None, **options: Any) -> None:
        self._circuits, self.render_mode = Circuits(num_envs, **options), render_mode
        self.num_envs = num_envs
        self.single_observation_space = self._circuits.observation_space
        self.single_action_space = self._circuits.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._circuits.begin(int(self.np_random.integers(2**32)))
        self._steps = 0
        return self._circuits.observe(slice(None)), {}

    def step(self, actions: Any) -> tuple[Any, Any, Flags, Flags, dict[str, Any]]:
        circuits, fleet = self._circuits, self._circuits.fleet
        parked, reports = fleet.cars["done"], fleet.reports
        fleet.drive(_checked_commands(circuits, np.asarray(actions)))
        rewards, ended = circuits.rewards(), reports["done"].copy()
        parked[ended] = False  # so that only those which ended a step ago start again
        fleet.restart()
        parked[ended] = True
        seen, is_cut = circuits.observe(slice(None)), reports["status"] == Status.TIME_UP.value

        self._steps += self.num_envs
        if circuits.track.is_endless and circuits.supply.renew(fleet, self._steps):
            is_cut |= parked & ~ended
        info: dict[str, Any] = {}
        if (over := ended | is_cut).any():
            seconds = np.where(reports["lap_time"] > 0, reports["lap_time"], reports["race_time"])
            info = {
                "status": np.take(STATUS_NAMES, reports["status"]),
                "progress": reports["progress"].copy(),
                "seconds": seconds,
            }
            info |= {f"_{key}": over for key in info}
        return seen, rewards, ended & ~is_cut, is_cut, info

    def render(self) -> Any:
        return (
            tuple(map(self._circuits.picture, range(self.num_envs))) if self.render_mode else None
        )


def _checked_commands(circuits: Circuits, actions: NDArray[Any]) -> Any:
    """Continuous actions may overshoot, and are clipped."""
    space = circuits.space
    if isinstance(space, Discrete):
        is_fit = actions.dtype.kind in "iu" and 0 <= actions.min() <= actions.max() < len(
            space.table
        )
    else:
        is_fit = bool(np.isfinite(actions).all())
    if not is_fit:
        raise ValueError(
            f"Each action must be in {circuits.action_space}. These are not: {actions}"
        )
    return space.commands(actions)
