"""Replace a world's rewards with a user's snippet, which runs in a worker."""

from collections.abc import Callable

import numpy as np

from agents.processes.job import Job
from sim.grid.world import World
from sim.usercode.faults import SNIPPET_FILE
from sim.usercode.source import parse
from tracks.errors import InputError


def with_snippet(
    world: World, code: str, keep: Callable[[Job], Job] = lambda job: job
) -> tuple[World, list[str]]:
    """The world with the snippet's rewards, and the last of what it printed.

    `keep` is shown the job, for a caller that may have to end it early.
    """
    parse(SNIPPET_FILE, code)
    sources, printed = {SNIPPET_FILE: code}, []
    with keep(Job(sources, "agents.tabular.snippet_process:serve", sources, world)) as job:
        for message in job:
            if isinstance(message, InputError):
                raise message
            if isinstance(message, np.ndarray):
                world = world.with_rewards(message, code)
            elif isinstance(message, list):
                printed = message
    return world, printed


def starting_snippet(world: World) -> str:
    best_paid = world.mdp.next_state[world.mdp.reward.argmax()]
    state, prize = (world.states[s] for s in (world.mdp.starts[0], [*world.goals, best_paid][0]))
    return (
        f"# This replaces every reward of {world.name!r}.\n"
        f"# A state looks like {state!r}.\n"
        f"# The actions are {', '.join(map(repr, world.actions))}.\n\n\n"
        "def reward(state, action, next_state):\n"
        f"    if next_state == {prize!r}:\n"
        "        return 10.0\n"
        "    return -1.0\n"
    )
