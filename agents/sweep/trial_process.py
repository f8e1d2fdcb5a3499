"""A process that trains and judges one trial after another, on one core."""

import gc
import os
import statistics
import tempfile
from pathlib import Path
from queue import SimpleQueue

from agents.evaluation.tour_process import race
from agents.processes import guard
from agents.processes.worker import Channel
from agents.runs.new_run import create_run
from agents.runs.run import Budget, Run
from agents.sweep.outcome import Outcome, Returned
from agents.sweep.spec import Trial
from agents.training.one_core import lone_trainer
from sim.usercode.faults import RewardError
from tracks.errors import InputError, in_words

RACES = 5
LEFT_BEHIND = ("episodes", "history")


def serve(channel: Channel, scratch: Path) -> None:
    """Answers each Trial with Returned, or with an InputError. It leaves when its owner does."""
    trials: SimpleQueue[Trial] = SimpleQueue()
    channel.listen(trials.put, lambda: os._exit(0))
    gc.set_threshold(guard.GARBAGE_THRESHOLD)
    while True:
        trial = trials.get()
        with tempfile.TemporaryDirectory(dir=scratch) as os.environ["HAIRPIN_HOME"]:
            try:
                answer: object = _judged(_trained(trial, channel), trial)
            except (InputError, OSError) as error:
                answer = InputError(in_words(error))
        channel.send(answer)


def _trained(trial: Trial, channel: Channel) -> Run:
    variant = trial.variant
    run = create_run(
        variant.model, [trial.track], seed=trial.seed, car=trial.car, sensor=variant.sensor,
        tuned=trial.tuned, overrides=variant.overrides,
    )  # fmt: skip
    run.note(budget=Budget(steps=trial.steps), label=f"{variant.label} · seed {trial.seed}")
    trainer = lone_trainer(run)
    with trainer.guarded(lambda fault: channel.send(RewardError(fault))):
        trainer.load_rewards(cores=1)
        trainer.connect_learner()
        trainer.finish(trainer.train())
    return run


def _judged(run: Run, trial: Trial) -> Returned:
    record = run.record
    races = [
        race(run, road, record.handling, record.settings, RACES, 0).trials
        for road in trial.eval_tracks
    ]
    # A car that is out is timed as if it had gone on at the same rate.
    totals = [
        statistics.median(100 * t.total_s / max(t.progress, 1) for t in trials) for trials in races
    ]
    clean_laps = sum(t.clean_laps for trials in races for t in trials)
    outcome = Outcome(
        total_s=statistics.geometric_mean(totals),
        clean_share=clean_laps / (len(races) * RACES * record.settings.laps),
        steps=record.standing.steps,
        seconds=record.standing.seconds,
    )
    files = (f for f in run.folder.rglob("*") if f.is_file() and f.parent.name not in LEFT_BEHIND)
    return Returned(outcome, {f.relative_to(run.folder).as_posix(): f.read_bytes() for f in files})
