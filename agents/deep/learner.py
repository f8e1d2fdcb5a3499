"""The learner: in a process of its own, so that it has a core to itself, or in the trainer's."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

import torch

from agents.deep.cloning import clone
from agents.deep.experience import Batch
from agents.deep.network import choose_device
from agents.deep.ppo import PPO
from agents.deep.sac import SAC
from agents.processes.worker import Channel, usable_cores
from tracks.errors import InputError

MAX_THREADS = 8


class Learner:
    def __init__(self, cores: int) -> None:
        self._cores = cores
        torch.backends.cudnn.deterministic = True

    def answer(self, message: Any) -> object:
        """The arguments with a device and a state; then each batch with a state and diagnostics."""
        torch.set_flush_denormal(True)  # the odds of a hopeless action fall that low, and crawl
        try:
            if isinstance(message, Batch):
                return self._algorithm.state, self._algorithm.update(message)
            return self._begin(message)
        except InputError as error:
            return error
        finally:
            torch.set_flush_denormal(False)

    def _begin(self, arguments: Any) -> object:
        state, architecture, settings, seed, lessons = arguments
        # Driving takes one core, except while it waits for the long updates of an exact image.
        threads = {None: 1, "compact": self._cores - 1, "exact": self._cores}[architecture.image]
        torch.set_num_threads(min(max(threads, 1), MAX_THREADS))
        device = choose_device(settings.device, state.weights, architecture, settings.batch_size)
        if lessons:
            clone(state, architecture, lessons, seed, device)
        kind = SAC if architecture.head == "squashed" else PPO
        self._algorithm: SAC | PPO = kind(state, architecture, settings, seed, device)
        return device, state


class LocalLearner:
    """It stands in for the process, and gives the same results on one core."""

    def __init__(self) -> None:
        self._learner = Learner(cores=1)

    def send(self, message: object) -> None:
        given = message if isinstance(message, Batch) else deepcopy(message)
        self._answer = deepcopy(self._learner.answer(given))

    send_in_background = send

    def receive(self) -> Any:
        return self._answer


def serve(channel: Channel) -> None:
    learner = Learner(usable_cores())
    with suppress(EOFError):
        while True:
            channel.send(learner.answer(channel.receive()))
