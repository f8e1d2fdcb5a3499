"""The learner's process: the only one that imports torch."""

from contextlib import suppress

import torch

from agents.deep.ppo import PPO
from agents.worker import Channel


def serve(channel: Channel) -> None:
    """Receive PPO's arguments; then answer each batch with the new state and its diagnostics."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # the odds of a hopeless action fall that low, and crawl there
    with suppress(EOFError):
        ppo = PPO(*channel.receive())
        channel.send("ready")
        while True:
            diagnostics = ppo.update(channel.receive())
            channel.send((ppo.state, diagnostics))
