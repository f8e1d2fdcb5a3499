"""The trainer's process, from start-up to its last message."""

import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from agents.worker import Channel, Worker

if TYPE_CHECKING:
    from agents.garage.run import Budget


def serve(channel: Channel, folder: Path, budget: "Budget", pace: float, film: bool) -> None:
    """Ends by sending a Summary, an InputError, or a Summary and then a RewardError."""
    if film and sys.platform != "win32":
        os.nice(10)  # the app that shows the film must answer its keys first
    # First of all, and before our own slow imports: torch loads on the other core meanwhile.
    learner = Worker("agents.deep.learner:serve")
    try:
        _train(channel, learner, folder, budget, pace, film)
    except EOFError:
        raise RuntimeError(f"The learner's process died.\n{learner.close()}") from None
    finally:
        learner.close()


def _train(
    channel: Channel, learner: Worker, folder: Path, budget: "Budget", pace: float, film: bool
) -> None:
    from agents.garage.messages import Preparing

    channel.send(Preparing("Loading the simulator", 0.1))

    from agents import guard
    from agents.garage.broadcast import Broadcast, StoppedError
    from agents.garage.run import open_run
    from agents.garage.trainer import Trainer
    from sim.race.warm_up import warm_up
    from sim.usercode.faults import Fault, RewardError
    from tracks.errors import InputError

    def fail(fault: Fault) -> None:
        channel.send(trainer.finish("reward error"))
        channel.send(RewardError(fault))

    def on_compiling(stage: str, share: float) -> None:
        channel.send(Preparing(stage, 0.1 + 0.6 * share))

    def on_copy(copies: int) -> None:
        broadcast.raise_if_stopped()
        if copies % 16 == 1:
            channel.send(Preparing("Loading the reward", 0.7 + 0.2 * copies / len(trainer.fleet)))

    try:
        with open_run(folder).locked():
            broadcast = Broadcast(channel, pace, film)
            broadcast.listen()
            run = open_run(folder)
            warm_up(on_compiling, run.architecture.sensors, run.record.settings.rules())
            run.note(budget=budget, stopped_because=None)
            trainer = Trainer(run, channel, broadcast, learner)
            try:
                for host in trainer.hosts:
                    guard.watch(host, fail)
                    host.load(on_copy)
                channel.send(Preparing("Loading the learner", 0.9))
                trainer.connect_learner()
                gc.set_threshold(50_000)  # a step's `params` are thousands of short-lived lists
                channel.send(trainer.finish(trainer.train()))
            except StoppedError:
                channel.send(trainer.finish("stopped"))
            except RewardError as error:
                fail(error.fault)
    except InputError as error:
        channel.send(error)
    except OSError as error:
        channel.send(InputError(f"Could not save in {folder}: {error.strerror}."))
