"""Judge each checkpoint as training goes, by its best actions alone."""

import math

import numpy as np

from agents.deep.policy import Policy
from agents.runs.metrics import Score
from agents.runs.run import Run
from agents.training.endless import CAUTION, held_out_tracks
from sim.race.fleet import Fleet
from sim.race.reward import RewardHost
from sim.race.rules import STEPS_PER_SECOND
from tracks.track import Floats

QUALIFYING_TRIALS = 16
"""Twice as many without a camera, where they cost little, and twice again among objects."""
RESTART_SECONDS = 1.0
"""About what a start from rest costs, on top of a penalty."""
STALL_STEPS = 10 * STEPS_PER_SECOND
"""A qualifying car that gains no ground in this many steps is circling, and is stopped."""
USUAL_GAP = 131_072
"""Steps of training between evaluations, once the policy has settled."""
LONG_EVALUATION = 32_768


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
        self._has_camera, self._is_endless = bool(run.architecture.image), record.is_endless
        self._steps_driven = 0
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
        self.path, self._steps_driven = np.array(path), steps * len(fleet)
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

    def steps_until_next(self, steps: int, age: int) -> int:
        """Soon while the policy is young, but never so soon that long laps eat the time."""
        is_long = self._is_endless or self._steps_driven > LONG_EVALUATION
        gap = self._steps_driven * (16 if self._has_camera else 6 if is_long else 1)
        gap = min(gap, steps) if self._is_endless else gap  # or its charts would start empty
        return max(gap, min(age // 16, USUAL_GAP))
