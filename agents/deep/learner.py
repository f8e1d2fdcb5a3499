"""The learner's process."""

import os
from contextlib import suppress

import torch

from agents.deep.network import choose_device
from agents.deep.ppo import PPO
from agents.deep.sac import SAC
from agents.worker import Channel
from tracks.errors import InputError

MAX_THREADS = 4


def serve(channel: Channel) -> None:
    """Answer a learner's arguments with its device, then each batch with a state and diagnostics."""
    torch.set_flush_denormal(True)  # the odds of a hopeless action fall that low, and crawl there
    torch.backends.cudnn.deterministic = True
    with suppress(EOFError):
        state, architecture, settings, seed = channel.receive()
        # The actor and the critic each get their share of the cores that driving leaves.
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        share = min(max(((cores or 1) - 1) // 2, 1), MAX_THREADS)
        torch.set_num_threads(share if architecture.image else 1)
        try:
            device = choose_device(
                settings.device, state.weights, architecture, settings.batch_size
            )
        except InputError as error:
            channel.send(error)
            return
        algorithm = SAC if architecture.head == "squashed" else PPO
        learner = algorithm(state, architecture, settings, seed, device)
        channel.send(device)
        while True:
            diagnostics = learner.update(channel.receive())
            channel.send((state, diagnostics))
