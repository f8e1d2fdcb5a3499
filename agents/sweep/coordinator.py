"""The process that hands a sweep's trials out, keeps what comes back, and ranks it."""

import os
import signal
import sys
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from agents.processes.job import Job
from agents.processes.worker import Channel, usable_cores
from agents.sweep.outcome import Outcome, keep, kept
from agents.sweep.ranking import Result, ranked
from agents.sweep.spec import Sweep
from tracks.storage import data_home

RANKING_SHARE = 0.05
"""Ranking a large sweep takes a while, so it is done for no more than this share of the time."""


@dataclass(frozen=True)
class Standings:
    results: list[Result]
    outcomes: dict[str, Outcome]
    """By each trial's key."""
    done: int
    resumed: int
    is_final: bool


def sweeps_home() -> Path:
    return data_home() / "sweeps"


def start_sweep(
    sweep: Sweep, folder: Path, workers: int | None = None, ray: str | None = None
) -> Job:
    """The job sends Standings as they change, or an InputError. Finished trials are kept."""
    return Job(
        {},
        "agents.sweep.coordinator:serve",
        sweep,
        folder,
        workers or usable_cores(),
        ray,
        saves=True,
    )


def serve(channel: Channel, sweep: Sweep, folder: Path, workers: int, ray: str | None) -> None:
    def interrupt() -> None:
        if sys.platform == "win32":
            os._exit(0)
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        try:
            channel.listen(lambda _: None, interrupt)
            _coordinate(channel, sweep, folder, workers, ray)
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)


def _coordinate(
    channel: Channel, sweep: Sweep, folder: Path, workers: int, ray: str | None
) -> None:
    from agents.sweep.on_ray import on_ray
    from agents.sweep.pool import on_this_machine

    folder.mkdir(parents=True, exist_ok=True)
    outcomes = {t.key: outcome for t in sweep.trials if (outcome := kept(folder, t.key))}
    resumed = sum(trial.key in outcomes for trial in sweep.trials)
    owed = list({t.key: t for t in sweep.trials if t.key not in outcomes}.values())

    def tell(is_final: bool) -> float:
        """Returns when to tell next."""
        started, done = time.monotonic(), sum(trial.key in outcomes for trial in sweep.trials)
        channel.send(Standings(ranked(sweep, outcomes), outcomes, done, resumed, is_final))
        return started + (time.monotonic() - started) / RANKING_SHARE

    if owed:
        tell(is_final=False)
        due = 0.0
        with closing(
            on_ray(owed, ray, workers) if ray else on_this_machine(owed, workers)
        ) as returns:
            for trial, returned in returns:
                keep(folder, trial.key, returned)
                outcomes[trial.key] = returned.outcome
                due = tell(is_final=False) if time.monotonic() >= due else due
    tell(is_final=True)
