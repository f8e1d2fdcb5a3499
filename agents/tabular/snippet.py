"""Replace a world's rewards with a user's snippet, which runs in a worker."""

import numpy as np

from agents.job import Job
from sim.grid.world import World
from sim.usercode.faults import SNIPPET_FILE
from sim.usercode.source import parse
from tracks.errors import InputError


def start_tabulating(world: World, code: str) -> Job:
    parse(SNIPPET_FILE, code)
    sources = {SNIPPET_FILE: code}
    return Job(sources, "agents.tabular.snippet_process:serve", sources, world)


def rewarded(world: World, job: Job) -> tuple[World, list[str]]:
    """Wait for the job. Returns the world with its rewards, and the last of what it printed."""
    printed: list[str] = []
    with job:
        for message in job:
            if isinstance(message, InputError):
                raise message
            if isinstance(message, np.ndarray):
                world = world.with_rewards(message)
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
