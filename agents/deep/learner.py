"""The learner's process."""

import os
from contextlib import suppress

import torch

from agents.deep.cloning import clone
from agents.deep.network import choose_device
from agents.deep.ppo import PPO
from agents.deep.sac import SAC
from agents.worker import Channel
from tracks.errors import InputError

MAX_THREADS = 8


def serve(channel: Channel) -> None:
    """Answer the arguments with a device and a state; each batch with a state and diagnostics."""
    torch.set_flush_denormal(True)  # the odds of a hopeless action fall that low, and crawl there
    torch.backends.cudnn.deterministic = True
    with suppress(EOFError):
        state, architecture, settings, seed, lessons = channel.receive()
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        # Driving takes one core, except while it waits for the long updates of an exact image.
        threads = {None: 1, "compact": (cores or 1) - 1, "exact": cores or 1}[architecture.image]
        torch.set_num_threads(min(max(threads, 1), MAX_THREADS))
        try:
            device = choose_device(
                settings.device, state.weights, architecture, settings.batch_size
            )
        except InputError as error:
            channel.send(error)
            return
        if lessons:
            clone(state, architecture, lessons, seed, device)
        algorithm = SAC if architecture.head == "squashed" else PPO
        learner = algorithm(state, architecture, settings, seed, device)
        channel.send((device, state))
        while True:
            diagnostics = learner.update(channel.receive())
            channel.send((state, diagnostics))
