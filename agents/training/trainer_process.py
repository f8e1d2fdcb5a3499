"""The trainer's process, from start-up to its last message."""

import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from agents.processes.news import Preparing
from agents.processes.worker import Channel, Worker, usable_cores
from tracks.storage import remove_leftovers

if TYPE_CHECKING:
    from agents.runs.run import Budget

LOCK_PATIENCE = 3.0
"""The trainer of an app that has just died may still be saving."""


def serve(channel: Channel, folder: Path, budget: "Budget", pace: float, film: bool) -> None:
    """Ends by sending a Summary, an InputError, or a Summary and then a RewardError."""
    if film and sys.platform != "win32":
        os.nice(10)  # the app that shows the film must answer its keys first
    # First of all, and before our own slow imports: torch loads on the other core meanwhile.
    learner = Worker("agents.deep.learner:serve")
    try:
        _train(channel, learner, folder, budget, pace, film)
    except EOFError:
        from agents.processes.job import cause_of_death

        raise cause_of_death(learner, {}) from None
    finally:
        learner.close()


def _train(
    channel: Channel, learner: Worker, folder: Path, budget: "Budget", pace: float, film: bool
) -> None:
    channel.send(Preparing("Loading the simulator", 0.1))

    from agents.processes.guard import GARBAGE_THRESHOLD
    from agents.runs.run import open_run
    from agents.training.broadcast import Broadcast, StoppedError
    from agents.training.trainer import Trainer
    from sim.race.warm_up import warm_up
    from sim.usercode.faults import Fault, RewardError

    def fail(fault: Fault) -> None:
        channel.send(trainer.finish("reward error"))
        channel.send(RewardError(fault))

    def on_compiling(stage: str, share: float) -> None:
        channel.send(Preparing(stage, 0.1 + 0.6 * share))

    def on_copy(copies: int) -> None:
        broadcast.raise_if_stopped()
        if copies % 16 == 1:
            channel.send(Preparing("Loading the reward", 0.7 + 0.2 * copies / len(trainer.fleet)))

    with open_run(folder).locked(LOCK_PATIENCE):
        broadcast = Broadcast(channel, pace, film)
        broadcast.listen()
        run = open_run(folder)
        warm_up(on_compiling, run.architecture.sensors, run.record.settings.rules())
        remove_leftovers(folder)
        run.note(budget=budget, stopped_because=None)
        trainer = Trainer(run, channel, broadcast, learner)
        with trainer.guarded(fail):
            try:
                trainer.load_rewards(usable_cores(), on_copy)
                channel.send(Preparing("Loading the learner", 0.9))
                trainer.connect_learner()
                gc.set_threshold(GARBAGE_THRESHOLD)
                channel.send(trainer.finish(trainer.train()))
            except StoppedError:
                channel.send(trainer.finish("stopped"))
            except RewardError as error:
                fail(error.fault)
