"""What the lab and the command line need of any tabular method."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from agents.tabular.exact import ANY_ACTION, Problem, best_actions
from agents.tabular.settings import EVALUATORS, Tuning
from sim.grid.world import Ints
from tracks.track import Floats

ENDLESS = 2**62


class Accuracy(NamedTuple):
    error: float
    """The root mean square gap to the exact Q, over the states that can be reached."""
    optimal_share: float
    """The share of those states in which the greedy action is a best one. A tie counts in part."""


class Method(ABC):
    """A step is a move in the world, or a planner's backup. A round is an episode or a sweep."""

    q: Floats
    policy: Ints
    """The fixed or current policy, for the methods that keep one."""
    finished = False

    def __init__(self, algorithm: str, problem: Problem, tuning: Tuning) -> None:
        self.algorithm = algorithm
        self.q = np.zeros(problem.shape)
        self.policy = np.zeros(problem.shape[0], np.int64)
        self.retune(problem, tuning)

    def retune(self, problem: Problem, tuning: Tuning) -> None:
        """Carry on with other settings or another γ. If this raises, nothing has changed."""
        exact, best = problem.optimal
        if self.algorithm in EVALUATORS:
            everywhere = ANY_ACTION if tuning.policy == "random" else 0
            policy = best if tuning.policy == "optimal" else np.full_like(best, everywhere)
            # Exploring around a policy evaluates the exploring one, unless ε dies away.
            explores = self.algorithm == "td" and tuning.epsilon_schedule == "constant"
            exact = problem.evaluate(problem.odds(policy, tuning.epsilon * explores))
            self.policy[:] = policy
        self.problem, self.tuning, self.exact = problem, tuning, exact
        self._reachable_exact = exact[problem.reachable]
        self._reachable_best = best_actions(problem.optimal[0][problem.reachable], 1e-9)

    @property
    @abstractmethod
    def steps(self) -> int: ...

    @property
    @abstractmethod
    def rounds(self) -> int: ...

    @abstractmethod
    def advance(self, steps: int = ENDLESS, rounds: int = ENDLESS) -> None:
        """Until either many more are done. How a run is split up never changes its result."""

    def values(self) -> Floats:
        if self.algorithm in EVALUATORS:
            return np.asarray((self.q * self.problem.odds(self.policy)).sum(axis=1))
        return np.asarray(self.q.max(axis=1))

    def start_value(self) -> float:
        return float(self.values()[self.problem.mdp.starts].mean())

    def accuracy(self) -> Accuracy:
        q = self.q[self.problem.reachable]
        greedy = best_actions(q)
        shares = (greedy & self._reachable_best).sum(axis=1) / greedy.sum(axis=1)
        return Accuracy(
            float(np.sqrt(np.square(q - self._reachable_exact).mean())), float(shares.mean())
        )
