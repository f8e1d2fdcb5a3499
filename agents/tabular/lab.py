"""One to four methods at work on one world, side by side."""

from collections import deque
from collections.abc import Sequence

from agents.tabular.curves import Contender, Curve
from agents.tabular.exact import Problem
from agents.tabular.learner import Learner, make_method
from agents.tabular.lessons import Walk
from agents.tabular.method import ENDLESS, Method
from agents.tabular.settings import Tuning
from sim.grid.world import World


class Lab:
    """Making one solves the world, which may take a moment or raise InputError."""

    def __init__(
        self,
        world: World,
        contenders: Sequence[Contender],
        seed: int = 0,
        script: Sequence[Walk] = (),
    ) -> None:
        self.world, self.seed = world, seed
        self._script, self._moves_made = deque(script), 0
        self.curves: list[Curve] = []
        for algorithm, tuning in contenders:
            self.curves.append(
                Curve(make_method(algorithm, self.problem_for(tuning), tuning, seed))
            )
        for method in self.methods:
            method.advance(steps=0)  # compile now, and not at the first key
        self._begin_walk()

    @property
    def methods(self) -> list[Method]:
        return [curve.method for curve in self.curves]

    @property
    def contenders(self) -> list[Contender]:
        return [Contender(method.algorithm, method.tuning) for method in self.methods]

    def problem_for(self, tuning: Tuning) -> Problem:
        """Already solved, so that `Method.retune` with it is quick."""
        gamma = self.world.gamma if tuning.gamma is None else tuning.gamma
        known = (method.problem for method in self.methods if method.problem.gamma == gamma)
        problem = next(known, None) or Problem(self.world, gamma)
        _ = problem.optimal
        return problem

    def advance(self, steps: int = ENDLESS, rounds: int = ENDLESS) -> None:
        while self._script and steps and rounds:
            steps, rounds = steps - 1, rounds - self._follow_script()
        for curve in self.curves:
            curve.advance(steps, rounds)

    def steer(self, action: int) -> None:
        """Every learner takes a person's action."""
        self._script.clear()
        self._steer(action, None)

    def _steer(self, action: int, explored: bool | None) -> None:
        for curve in self.curves:
            if isinstance(curve.method, Learner):
                curve.method.steer(action, explored)
                curve.catch_up()

    def _begin_walk(self) -> None:
        for curve in self.curves:
            if self._script and isinstance(curve.method, Learner):
                curve.method.begin_episode(self.world.states.index(self._script[0].start))
                curve.catch_up()

    def _follow_script(self) -> bool:
        """Make its next move. Returns whether that ended a walk."""
        moves = self._script[0].moves
        move = moves[self._moves_made]
        self._steer(self.world.actions.index(move.upper()), move.islower())
        self._moves_made = (self._moves_made + 1) % len(moves)
        if not self._moves_made:
            self._script.popleft()
            self._begin_walk()
        return not self._moves_made
