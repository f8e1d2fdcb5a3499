"""The worker behind `eval`: it races a policy by its best actions alone."""

from collections.abc import Callable

import numpy as np

from agents.deep.policy import Policy
from agents.evaluation.tour import Tour
from agents.evaluation.trials import Raced, Trial
from agents.garage.conditions import Conditions
from agents.processes.news import Preparing
from agents.processes.worker import Channel
from agents.runs.reels import steps_of
from agents.runs.run import Run
from sim.race.cars import Car
from sim.race.fleet import Fleet
from sim.race.rules import Status
from sim.race.warm_up import warm_up
from tracks.track import Track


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
    for track, conditions in tour.stages:
        races.append(race(run, track, tour.car, conditions, tour.trials, tour.seed, on_progress))
    channel.send(races)
