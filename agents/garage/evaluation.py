"""Judge a policy by its best actions alone. The user's reward plays no part."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from agents.deep.policy import Policy, Weights
from agents.garage.messages import Score
from sim.race.cars import Car
from sim.race.fleet import Fleet
from sim.race.rules import RACE_RESETS, STEPS_PER_SECOND, Rules, Status
from tracks.track import Floats, Track

QUALIFYING_TRIALS = 16
STALL_STEPS = 10 * STEPS_PER_SECOND
"""A qualifying car that gains no ground in this many steps is circling, and is stopped."""


@dataclass
class Trial:
    start: float
    """Where it started, as a share of the lap."""
    finished: bool = False
    total_s: float = 0.0
    lap_s: list[float] = field(default_factory=list)
    off_track: int = 0
    crashes: int = 0
    resets: int = 0


def race(
    weights: Weights,
    commands: Floats,
    track: Track,
    car: Car,
    rules: Rules,
    laps: int,
    trials: int,
    seed: int,
    on_progress: Callable[[float], None] = lambda share: None,
) -> list[Trial]:
    """Continuous laps from a standing start, with resets and penalties as in a league race."""
    rules = rules._replace(
        laps=laps,
        resets=RACE_RESETS,
        start_offset=0.0,
        start_advance=1 / trials,
        alternate_direction=False,
    )
    fleet, policy = Fleet([track], car, rules, trials, seed), Policy(weights)
    results = [Trial(station / track.length) for station in fleet.cars["start_station"].tolist()]
    status, done = fleet.reports["status"], fleet.cars["done"]
    while not done.all():
        fleet.step(commands[policy.best(fleet.observations)])
        for index in np.flatnonzero((status > Status.IN_PROGRESS) & (status < Status.PAUSE)):
            trial, report = results[index], fleet.reports[index]
            if status[index] == Status.LAP_COMPLETE:
                trial.lap_s.append(round(float(report["lap_time"]), 3))
            trial.off_track += int(status[index] == Status.OFF_TRACK)
            trial.resets = int(report["resets"])
            trial.finished = len(trial.lap_s) == laps
            elapsed = sum(trial.lap_s) if trial.finished else float(report["race_time"])
            trial.total_s = round(elapsed, 3)
            on_progress(float(np.where(done, laps, fleet.cars["laps"]).mean()) / laps)
    return results


class Qualifying:
    """The evaluation made during training: one lap from each of many starts, with no resets.

    Every checkpoint meets the same starts and the same jitter, so their scores compare fairly.
    """

    def __init__(
        self, tracks: Sequence[Track], commands: Floats, car: Car, rules: Rules, seed: int
    ) -> None:
        trials = max(QUALIFYING_TRIALS, 4 * len(tracks))
        rules = rules._replace(start_offset=0.0, start_advance=1 / trials)
        self._fleet = Fleet(tracks, car, rules, trials, seed)
        # In pairs, so that each track is tried both ways when the direction alternates
        self._fleet.cars["track"] = np.arange(trials) // 2 % len(tracks)
        self._commands, self._seed = commands, seed
        self.steps_taken = 0
        self.path: Floats = np.empty((0, 3))
        """The x, y and yaw of the first car in the last evaluation, step by step."""

    def __call__(self, weights: Weights) -> Score:
        fleet, policy = self._fleet, Policy(weights)
        fleet.reset(self._seed)
        cars, first, path = fleet.cars, fleet.cars[0], []
        done, reached = cars["done"], np.zeros(len(fleet))
        self.steps_taken = 0
        while not done.all():
            if not done[0]:
                path.append((first["centre_x"], first["centre_y"], first["yaw"]))
            fleet.step(self._commands[policy.best(fleet.observations)])
            self.steps_taken += 1
            if self.steps_taken % STALL_STEPS == 0:
                done |= cars["progress"] <= reached
                reached = np.maximum(reached, cars["progress"])
        self.path = np.array(path)
        lap_times = cars["lap_time"][cars["laps"] > 0]
        return Score(
            progress=float(np.maximum(cars["progress"], 0).mean()),
            clean_share=len(lap_times) / len(fleet),
            lap_s=float(lap_times.mean()) if len(lap_times) else None,
        )
