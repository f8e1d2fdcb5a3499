"""A learner from experience: its tables, and the ways to drive its kernel."""

from typing import Any

import numpy as np

from agents.tabular import acting, monte_carlo, temporal_difference
from agents.tabular.acting import NOW, Rule, Tables
from agents.tabular.exact import Problem, best_actions
from agents.tabular.method import ENDLESS, Method
from agents.tabular.planning import PolicyIteration, Sweeper, starting_policy
from agents.tabular.settings import ALGORITHMS, MAX_REPLAYS, PLANNERS, Tuning
from tracks.errors import InputError
from tracks.validation import choices

STORE_ROWS = 1_000_000
"""Enough for the longest episode. Replay forgets steps older than this."""


class Learner(Method):
    def __init__(self, algorithm: str, problem: Problem, tuning: Tuning, seed: int) -> None:
        self.now = np.zeros(1, NOW)[0]
        super().__init__(algorithm, problem, tuning)
        is_monte_carlo, pairs = algorithm.startswith("mc"), self.q.size
        self._run = (monte_carlo if is_monte_carlo else temporal_difference).run
        if algorithm == "mc":
            self.policy[:] = starting_policy(problem)
        self.tables = Tables(
            q=self.q.reshape(-1),
            policy=self.policy,
            visits=np.zeros(pairs, np.int64),
            state_visits=np.zeros(len(self.q), np.int64),
            reachable=problem.reachable,
            trace=np.zeros(pairs),
            trace_alpha=np.zeros(pairs),
            traced=np.zeros(pairs, np.int64),
            store=np.zeros((STORE_ROWS * (is_monte_carlo or algorithm == "q-replay"), 2), np.int64),
            replayed=np.zeros(MAX_REPLAYS, np.int64),
            return_sums=np.zeros(pairs),
            return_counts=np.zeros(pairs, np.int64),
        )
        self.now["random_state"] = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
        self.now["alpha_factor"] = self.now["epsilon_factor"] = 1
        self.begin_episode()

    def retune(self, problem: Problem, tuning: Tuning) -> None:
        super().retune(problem, tuning)
        name = self.algorithm
        for knob in ("alpha", "epsilon"):
            if getattr(tuning, f"{knob}_schedule") != "geometric":
                self.now[f"{knob}_factor"] = 1
        given: dict[str, Any] = {
            key: words.index(value) if (words := choices(Tuning.model_fields[key])) else value
            for key, value in tuning
            if key in Rule._fields
        }
        given.update(gamma=problem.gamma, step_limit=tuning.step_limit or problem.world.step_limit)
        self.rule = Rule(
            **given,
            on_policy=name in ("td", "sarsa", "sarsa-lambda"),
            follows_policy=name in ("td", "mc"),
            has_traces=name.endswith("lambda"),
            exploring_starts=tuning.starts == "exploring"
            or (tuning.starts, name) == ("auto", "mc"),
        )

    @property
    def steps(self) -> int:
        return int(self.now["steps"])

    @property
    def rounds(self) -> int:
        return int(self.now["episodes"])

    @property
    def state(self) -> int:
        return int(self.now["next_state"])

    def advance(self, steps: int = ENDLESS, rounds: int = ENDLESS) -> None:
        mdp = self.problem.mdp
        self._run(mdp, self.tables, self.now, self.rule, self.steps + steps, self.rounds + rounds)

    def begin_episode(self, state: int | None = None) -> None:
        """An episode under way is cut short here, as a step limit would cut it."""
        now, mdp = self.now, self.problem.mdp
        if now["episode_steps"] and not now["over"]:
            now["over"] = True
            if now["pending"] or self._run is monte_carlo.run:
                now["pending"] = True
                self.advance(steps=0)
            else:
                acting.end_episode(mdp, now, self.rule)
        acting.begin_episode(mdp, self.tables, now, self.rule)
        if state is not None:
            now["next_state"] = state

    def steer(self, action: int, explored: bool | None = None) -> None:
        """Take a person's action. It counts as exploring if it is not a greedy one.

        An on-policy update needs the action after, so it waits for the next call.
        """
        now = self.now
        if now["over"]:
            self.begin_episode()
        is_greedy = best_actions(self.q[self.state, None], 0)[0, action]
        now["next_action"], now["next_greedy"] = action, is_greedy
        now["next_explored"] = not is_greedy if explored is None else explored
        self.advance(steps=0)
        acting.move(self.problem.mdp, self.tables, now, self.rule)
        if now["over"] or not self.rule.on_policy:
            self.advance(steps=0)


def make_method(algorithm: str, problem: Problem, tuning: Tuning, seed: int = 0) -> Method:
    if algorithm not in ALGORITHMS:
        raise InputError(
            f"No algorithm is called {algorithm}. Choose from {', '.join(ALGORITHMS)}."
        )
    if algorithm == "policy-iteration":
        return PolicyIteration(algorithm, problem, tuning)
    if algorithm in PLANNERS:
        return Sweeper(algorithm, problem, tuning)
    return Learner(algorithm, problem, tuning, seed)
