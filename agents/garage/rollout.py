"""Drive the fleet for one iteration, and keep what PPO and the charts need."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agents.deep.experience import Batch
from agents.deep.policy import Policy
from sim.race.fleet import Fleet
from sim.race.rules import Status
from tracks.track import Floats

MAX_BATCH_STEPS = 400_000
"""Whole episodes that together run longer than this are cut, and go on in the next iteration."""


class Ending(NamedTuple):
    status: int
    progress: float
    lap_time: float
    x: float
    y: float
    track: int
    waypoint: int
    """In the numbering of the track's file, whichever way the car drove."""
    reward: float

    @property
    def is_shown_exit(self) -> bool:
        """Places and waypoint numbers are reported for the first track alone."""
        return self.status == Status.OFF_TRACK and self.track == 0


class Rollout:
    """With `steps`, an iteration is that many for each car; without, one episode for each."""

    def __init__(
        self,
        fleet: Fleet,
        rewards: Callable[[], Floats],
        commands: Floats,
        steps: int | None,
        seed: int,
    ) -> None:
        self._fleet, self._rewards, self._commands, self._steps = fleet, rewards, commands, steps
        self._rng = np.random.default_rng(seed)
        self._earned = np.zeros(len(fleet))
        self.steps_in_hand = 0
        """Driven in the iteration under way."""

    def collect(
        self, policy: Policy, after_step: Callable[[Floats], bool]
    ) -> tuple[Batch, list[Ending]]:
        """`after_step` is given the rewards, and returns whether to cut the iteration short."""
        fleet, rows = self._fleet, []
        endings: list[Ending] = []
        parked, just_ended = fleet.cars["done"], fleet.reports["done"]
        fleet.restart()
        observations = [fleet.observations.copy()]
        for _ in range(self._steps or MAX_BATCH_STEPS // len(fleet)):
            driving = ~parked
            actions, log_probs = policy.sample(fleet.observations, self._rng)
            fleet.step(self._commands.take(actions, axis=0))
            rewards = self._rewards()
            self._earned += rewards
            ended = just_ended.copy()
            rows.append((actions, log_probs, rewards, ended, driving))
            self.steps_in_hand += int(np.count_nonzero(driving))
            is_cut = after_step(rewards)
            if finishers := ended.nonzero()[0].tolist():
                endings += map(self._ending, finishers)
                if self._steps:
                    fleet.restart()
            observations.append(fleet.observations.copy())
            if is_cut or (finishers and not self._steps and parked.all()):
                break
        self.steps_in_hand = 0
        return Batch(np.array(observations), *map(np.array, zip(*rows, strict=True))), endings

    def _ending(self, car: int) -> Ending:
        report, earned = self._fleet.reports[car], float(self._earned[car])
        self._earned[car] = 0
        behind = int(report["waypoint_behind"])
        last = len(self._fleet.routes[report["route"]].centre) - 1
        return Ending(
            Status(report["status"]),
            float(report["progress"]),
            float(report["lap_time"]),
            float(report["x"]),
            float(report["y"]),
            int(report["track"]),
            last - behind if report["is_reversed"] else behind,
            earned,
        )
