"""Score an attempt at a grid challenge, over so many learners that luck plays little part."""

from collections.abc import Callable
from typing import Any

import numpy as np

from agents.career.tasks import GridWorld
from agents.processes.job import Job
from agents.tabular.curves import Contender
from agents.tabular.lab import Lab
from agents.tabular.learner import Learner
from agents.tabular.settings import Tuning
from agents.tabular.snippet import with_snippet
from sim.grid.library import load_world
from tracks.validation import validated

LEARNERS = 100
MOST_MOVES = 30


def set_up(task: GridWorld, work: Any, keep: Callable[[Job], Job] = lambda job: job) -> Lab:
    """With the first of the learners, yet to take a step. A reward runs in a worker."""
    world, values = load_world(task.world), {"algorithm": "q-learning", **task.fixed}
    if task.form:
        values |= validated(task.form, work).model_dump()
    else:
        world = with_snippet(world, work, keep)[0]
    return Lab(world, [Contender(values.pop("algorithm"), validated(Tuning, values))])


def score(task: GridWorld, lab: Lab) -> float:
    method, scores = lab.methods[0], []
    for seed in range(LEARNERS):
        learner = Learner(method.algorithm, method.problem, method.tuning, seed)
        learner.advance(steps=task.steps)
        scores.append(MEASURES[task.measure](learner))
    return float(np.mean(scores))


def _arrivals(learner: Learner) -> float:
    """The percentage of starts from which its best moves lead soon to the goal."""
    world, mdp = learner.problem.world, learner.problem.mdp
    goals = world.goals if len(world.goals) else mdp.next_state[mdp.reward.argmax()]
    states = mdp.starts
    for _ in range(MOST_MOVES):
        pairs = states * mdp.actions + learner.q[states].argmax(axis=1)
        states = np.where(
            mdp.terminal[states], states, mdp.next_state.take(mdp.first[pairs], mode="clip")
        )
    return 100 * float(np.isin(states, goals).mean())


def _points(learner: Learner) -> float:
    """The mean return of the episodes that it learned from."""
    return float(learner.now["ended_return"] / max(learner.rounds, 1))


MEASURES = {"arrivals": _arrivals, "points": _points}
