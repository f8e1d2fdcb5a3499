"""Dynamic programming: Q-iteration, policy evaluation and policy iteration."""

import numpy as np

from agents.tabular.exact import Problem, improved
from agents.tabular.method import ENDLESS, Method
from agents.tabular.settings import Tuning
from sim.grid.world import MDP, Ints
from sim.jit import Record, kernel
from tracks.track import Floats

SETTLED = 1e-13
"""Sweeps end when no backup changes by more than this share of its terms."""
SMALL_WORLD = 1000

SWEEP = np.dtype(
    [("steps", "i8"), ("sweeps", "i8"), ("cursor", "i8"), ("changed", "?"), ("settled", "?")]
)


class Sweeper(Method):
    """Q-iteration and policy evaluation. A sweep reads only the table of the sweep before."""

    def __init__(self, algorithm: str, problem: Problem, tuning: Tuning) -> None:
        self._sweep = np.zeros(1, SWEEP)[0]
        self.old_values = np.zeros(problem.shape[0])
        super().__init__(algorithm, problem, tuning)

    def retune(self, problem: Problem, tuning: Tuning) -> None:
        super().retune(problem, tuning)
        self._states = np.flatnonzero(problem.live)
        is_fixed = self.algorithm == "policy-evaluation"
        self._odds = problem.odds(self.policy) if is_fixed else np.empty((0, 0))
        if self.finished or self.steps:
            self.q[:], self.old_values[:] = 0, 0  # at γ = 1, old values may never wash out
        self._sweep["cursor"] = self._sweep["changed"] = self._sweep["settled"] = self.finished = (
            False
        )

    @property
    def steps(self) -> int:
        return int(self._sweep["steps"])

    @property
    def rounds(self) -> int:
        return int(self._sweep["sweeps"])

    @property
    def last_pair(self) -> tuple[int, int]:
        index, action = divmod(int(self._sweep["cursor"]) - 1, self.q.shape[1])
        return int(self._states[index]), action

    def advance(self, steps: int = ENDLESS, rounds: int = ENDLESS) -> None:
        problem = self.problem
        _back_up(
            problem.mdp, problem.rewards, problem.gamma, self._states, self._odds, self.q,
            self.old_values, self._sweep, self.steps + steps, self.rounds + rounds,
        )  # fmt: skip
        self.finished = bool(self._sweep["settled"])


@kernel
def _back_up(
    mdp: MDP,
    rewards: Floats,
    gamma: float,
    states: Ints,
    odds: Floats,
    q: Floats,
    old_values: Floats,
    sweep: Record,
    last_step: int,
    last_sweep: int,
) -> None:
    actions, pairs = mdp.actions, len(states) * mdp.actions
    while sweep.steps < last_step and sweep.sweeps < last_sweep and not sweep.settled:
        if sweep.cursor == 0:
            for state in states:
                value = 0.0 if len(odds) else q[state, 0]
                for action in range(actions):
                    if len(odds):
                        value += odds[state, action] * q[state, action]
                    else:
                        value = max(value, q[state, action])
                old_values[state] = value

        count, changed = min(pairs - sweep.cursor, last_step - sweep.steps), sweep.changed
        index, action = divmod(sweep.cursor, actions)
        for _ in range(count):
            state = states[index]
            pair, ahead = np.uint64(state * actions + action), 0.0  # unsigned: no test for wrapping
            for outcome in range(
                np.uint64(mdp.first[pair]), np.uint64(mdp.first[pair + np.uint64(1)])
            ):
                ahead += mdp.probability[outcome] * old_values[np.uint64(mdp.next_state[outcome])]
            new = rewards[pair] + gamma * ahead
            changed |= (
                abs(new - q[state, action]) > SETTLED * (abs(rewards[pair]) + abs(ahead)) + 1e-300
            )
            q[state, action] = new
            action += 1
            if action == actions:
                index, action = index + 1, 0
        sweep.steps, sweep.cursor, sweep.changed = (
            sweep.steps + count,
            sweep.cursor + count,
            changed,
        )
        if sweep.cursor == pairs:
            sweep.sweeps, sweep.cursor = sweep.sweeps + 1, 0
            sweep.settled, sweep.changed = not changed, False


def starting_policy(problem: Problem) -> Ints:
    """The first action everywhere, unless that might never end or would take an age to mend."""
    if problem.gamma == 1 or problem.shape[0] > SMALL_WORLD:
        return problem.ending_policy.copy()
    return np.zeros(problem.shape[0], np.int64)


class PolicyIteration(Method):
    """Its steps take turns: evaluate the policy exactly, then make it greedy."""

    def __init__(self, algorithm: str, problem: Problem, tuning: Tuning) -> None:
        self._steps = self.changes = 0
        super().__init__(algorithm, problem, tuning)

    def retune(self, problem: Problem, tuning: Tuning) -> None:
        super().retune(problem, tuning)
        self.policy, self.finished = starting_policy(problem), False
        self._steps += self._steps % 2
        self._seen = {hash(self.policy.tobytes())}

    @property
    def steps(self) -> int:
        return self._steps

    @property
    def rounds(self) -> int:
        return self._steps // 2

    def advance(self, steps: int = ENDLESS, rounds: int = ENDLESS) -> None:
        last_step, last_round = self.steps + steps, self.rounds + rounds
        while self.steps < last_step and self.rounds < last_round and not self.finished:
            if self._steps % 2 == 0:
                self.q = self.problem.evaluate(self.problem.odds(self.policy))
            else:
                before, self.policy = self.policy, improved(self.policy, self.q)
                self.changes = int((before != self.policy).sum())
                key = hash(self.policy.tobytes())
                self.finished = key in self._seen  # any repeat, so that rounding cannot cycle it
                self._seen.add(key)
            self._steps += 1
