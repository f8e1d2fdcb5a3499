"""Judge a policy by its best actions alone."""

import math
from collections.abc import Callable

import numpy as np

from agents.deep.policy import Policy
from agents.garage.conditions import Conditions
from agents.garage.endless import CAUTION, held_out_tracks
from agents.garage.messages import Preparing, Raced, Score, Trial
from agents.garage.reels import steps_of
from agents.garage.run import Run
from agents.garage.tour import Tour
from agents.worker import Channel
from sim.race.cars import Car
from sim.race.fleet import Fleet
from sim.race.reward import RewardHost
from sim.race.rules import STEPS_PER_SECOND, Status
from sim.race.warm_up import warm_up
from tracks.errors import InputError
from tracks.track import Floats, Track

QUALIFYING_TRIALS = 16
"""Twice as many without a camera, where they cost little, and twice again among objects."""
RESTART_SECONDS = 1.0
"""About what a start from rest costs, on top of a penalty."""
STALL_STEPS = 10 * STEPS_PER_SECOND
"""A qualifying car that gains no ground in this many steps is circling, and is stopped."""


def race(
    run: Run,
    track: Track,
    car: Car,
    conditions: Conditions,
    trials: int,
    seed: int,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Raced:
    """Laps from a standing start, with resets and penalties as in a league race."""
    policy = Policy(run.checkpoint(conditions.checkpoint).learner.weights, run.architecture)
    rules, laps = conditions.race_rules(trials), conditions.laps
    fleet = Fleet([track], car, rules, trials, seed, run.architecture.sensors)
    results = [Trial(station / track.length) for station in fleet.cars["start_station"].tolist()]
    status, done = fleet.reports["status"], fleet.cars["done"]
    resets_at_the_line = [0] * trials
    reports, choices_made = bytearray(), []
    while not done.all():
        is_first_driving, choices = not done[0], policy.best(fleet.observations)
        fleet.step(run.model.space.commands(choices))
        if is_first_driving:
            reports += fleet.reports[:1].view(np.uint8).data
            choices_made.append(choices[0])
        for index in np.flatnonzero((status > Status.IN_PROGRESS) & (status < Status.PAUSE)):
            trial, report = results[index], fleet.reports[index]
            trial.resets = int(report["resets"])
            if status[index] == Status.LAP_COMPLETE:
                trial.lap_s.append(round(float(report["lap_time"]), 3))
                trial.clean_laps += trial.resets == resets_at_the_line[index]
                resets_at_the_line[index] = trial.resets
            trial.off_track += int(status[index] == Status.OFF_TRACK)
            trial.crashes += int(status[index] == Status.CRASHED)
            trial.finished = len(trial.lap_s) == laps
            within = float(report["progress"]) * (status[index] != Status.LAP_COMPLETE)
            trial.progress = round((100 * len(trial.lap_s) + max(within, 0)) / laps, 1)
            elapsed = sum(trial.lap_s) if trial.finished else float(report["race_time"])
            trial.total_s = round(elapsed, 3)
            on_progress(float(np.where(done, laps, fleet.cars["laps"]).mean()) / laps)
    steps = steps_of(np.frombuffer(reports, fleet.reports.dtype), np.array(choices_made), 0.0)
    return Raced(results, steps)


def serve(channel: Channel, tour: Tour) -> None:
    """The worker behind `Tour.start`."""
    run, races = tour.run, list[Raced]()

    def on_progress(share: float) -> None:
        channel.send(Preparing("Racing", (len(races) + share) / len(tour.stages)))

    rules = tour.stages[0].conditions.rules()
    warm_up(lambda *news: channel.send(Preparing(*news)), run.architecture.sensors, rules)
    try:
        for track, conditions in tour.stages:
            races.append(
                race(run, track, tour.car, conditions, tour.trials, tour.seed, on_progress)
            )
        channel.send(races)
    except InputError as error:
        channel.send(error)


class Qualifying:
    """The evaluation made during training: one lap from each of many starts, with no resets.

    Every checkpoint meets the same starts, jitter and objects, so their scores compare fairly.
    """

    def __init__(self, run: Run) -> None:
        record, settings = run.record, run.record.settings
        rules = settings.rules()
        usual = QUALIFYING_TRIALS * (1 if run.architecture.image else 2)
        usual *= 2 if rules.traffic.objects else 1
        tracks = held_out_tracks() if record.is_endless else run.tracks
        each = 2 if record.is_endless and run.architecture.image else 4
        trials = max(usual, each * len(tracks), settings.min_eval_trials)
        rules = rules._replace(start_offset=0.0, start_advance=1 / trials)
        self._fleet = Fleet(
            tracks, record.handling, rules, trials, record.seed, run.architecture.sensors
        )
        # In pairs, so that each track is tried both ways when the direction alternates
        self._fleet.cars["track"] = np.arange(trials) // 2 % len(tracks)
        self._space, self._seed = run.model.space, record.seed
        self._caution = CAUTION if record.is_endless else 1.0
        self.host = None
        """The user's reward, only if checkpoints are ranked by it. Its owner loads it."""
        if settings.best_model_metric == "reward":
            self.host = RewardHost(run.model.sources, self._fleet, record.seed)
        self.steps_driven = 0
        self.path: Floats = np.empty((0, 3))
        """The x, y and yaw of the first car in the last evaluation, step by step."""

    def __call__(self, policy: Policy) -> Score:
        fleet = self._fleet
        fleet.reset(self._seed)
        cars, first, path = fleet.cars, fleet.cars[0], []
        done, reached = cars["done"], np.zeros(len(fleet))
        steps, earned = 0, 0.0
        while not done.all():
            if not done[0]:
                path.append((first["centre_x"], first["centre_y"], first["yaw"]))
            fleet.step(self._space.commands(policy.best(fleet.observations)))
            if self.host:
                earned += float((self.host.rewards() / len(fleet)).sum())
            steps += 1
            if steps % STALL_STEPS == 0:
                done |= cars["progress"] <= reached
                reached = np.maximum(reached, cars["progress"])
        self.path, self.steps_driven = np.array(path), steps * len(fleet)
        lap_times = cars["lap_time"][cars["laps"] > 0]
        progress, rules = float(np.maximum(cars["progress"], 0).mean()), fleet.rules
        penalties = np.where(cars["is_crashed"], rules.collision_penalty, rules.off_track_penalty)
        seconds = cars["race_time"] + self._caution * (penalties + RESTART_SECONDS) * (
            cars["laps"] == 0
        )
        return Score(
            progress=progress,
            clean_share=len(lap_times) / len(fleet),
            lap_s=float(lap_times.mean()) if len(lap_times) else None,
            race_lap_s=float(seconds.mean()) * 100 / progress if progress else math.inf,
            reward=earned,
        )
