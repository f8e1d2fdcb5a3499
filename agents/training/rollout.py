"""Drive the fleet for one iteration, and keep what the learner and the charts need."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agents.deep.experience import Batch
from agents.deep.hyperparameters import Hyperparameters
from agents.deep.policy import Policy
from agents.garage.actions import ActionSpace
from agents.runs.reels import RECORDED_CARS, steps_of
from agents.training.hints import Hints
from sim.jit import Records
from sim.race.fleet import Fleet
from sim.race.rules import Status
from sim.race.sensors import blank_observations
from tracks.track import Floats

MAX_BATCH_STEPS, MAX_BATCH_BYTES = 400_000, 256_000_000
"""Whole episodes that together exceed either are cut, and go on in the next iteration."""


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
        return self.status in (Status.OFF_TRACK, Status.CRASHED) and self.track == 0


class Iteration(NamedTuple):
    batch: Batch
    endings: list[Ending]
    recorded: Records
    """The first few cars' steps, indexed [time, car]."""


class Rollout:
    """An iteration is `rollout_steps` for each car or, if episodes are counted, one episode."""

    def __init__(
        self,
        fleet: Fleet,
        rewards: Callable[[], Floats],
        space: ActionSpace,
        settings: Hyperparameters,
        seed: int,
        stride: int = 1,
    ) -> None:
        """The steps of cars this far apart are recorded."""
        self._recorded = slice(0, RECORDED_CARS * stride, stride)
        self._fleet, self._rewards, self._space, self._settings = fleet, rewards, space, settings
        self._is_sliced = settings.num_episodes_between_training is None
        steps = settings.rollout_steps if self._is_sliced else MAX_BATCH_STEPS // len(fleet)
        self._steps = max(
            min(steps, MAX_BATCH_BYTES // fleet.sensors.bytes_a_step // len(fleet)), 1
        )
        self._hints = Hints(fleet)
        self._rng = np.random.default_rng(seed)
        self._earned = np.zeros(len(fleet))
        self.steps_in_hand = 0
        """Driven in the iteration under way."""

    def collect(
        self, policy: Policy, steps_so_far: int, after_step: Callable[[Floats], bool]
    ) -> Iteration:
        """`after_step` is given the rewards, and returns whether to cut the iteration short."""
        fleet, rows, reports = self._fleet, [], bytearray()
        endings: list[Ending] = []
        parked, just_ended = fleet.cars["done"], fleet.reports["done"]
        recorded = fleet.reports.view(np.uint8).reshape(len(fleet), -1)[self._recorded]
        fleet.restart()
        seen = blank_observations(fleet.sensors, self._steps + 1, len(fleet))
        seen.images[0], seen.readings[0] = fleet.observations
        self._hints.start()
        for time in range(1, self._steps + 1):
            driving = ~parked
            epsilon = self._settings.epsilon(steps_so_far + self.steps_in_hand)
            actions, log_probs = policy.sample(fleet.observations, self._rng, epsilon)
            fleet.step(commands := self._space.commands(actions))
            rewards = self._rewards()
            self._earned += rewards
            ended = just_ended.copy()
            rows.append((actions, log_probs, rewards, ended, driving))
            reports += recorded.tobytes()
            self.steps_in_hand += int(np.count_nonzero(driving))
            is_cut = after_step(rewards)
            if finishers := ended.nonzero()[0].tolist():
                endings += map(self._ending, finishers)
                if self._is_sliced:
                    fleet.restart()
            seen.images[time], seen.readings[time] = fleet.observations
            self._hints.add(commands, ended)
            if is_cut or (finishers and not self._is_sliced and parked.all()):
                break
        self.steps_in_hand = 0
        hints = self._hints.table() * self._is_sliced  # counted episodes learn as DeepRacer's do
        batch = Batch(seen.at(slice(len(hints))), hints, *map(np.array, zip(*rows, strict=True)))
        batch.values = policy.values(fleet.observations, hints)
        table = np.frombuffer(reports, fleet.reports.dtype).reshape(len(rows), -1)
        steps = steps_of(table, batch.actions[:, self._recorded], batch.rewards[:, self._recorded])
        return Iteration(batch, endings, steps)

    def abandon_episodes(self, track: int | None = None) -> None:
        """The next iteration starts every car afresh, or those on this track."""
        cars = self._fleet.cars
        abandoned = cars["track"] == (cars["track"] if track is None else track)
        cars["done"][abandoned], self._earned[abandoned] = True, 0
        self._hints.forget(abandoned)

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
