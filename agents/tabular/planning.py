"""Dynamic programming: Q-iteration, policy evaluation and policy iteration."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.tabular.exact import Problem, improved
from agents.tabular.method import ENDLESS, Method
from agents.tabular.settings import Tuning
from sim.grid.world import Ints
from sim.jit import Record, kernel
from tracks.track import Floats

SETTLED = 1e-13
"""Sweeps end when no backup changes by more than this share of its terms."""
SMALL_WORLD = 1000

SWEEP = np.dtype(
    [("steps", "i8"), ("sweeps", "i8"), ("cursor", "i8"), ("changed", "?"), ("settled", "?")]
)


class Backups(NamedTuple):
    """The model of the live pairs alone, packed small and unsigned: sweeps are bound by memory."""

    pairs: NDArray[np.uint32]
    first: NDArray[np.uint32]
    next_state: NDArray[np.uint32]
    probability: Floats
    rewards: Floats


def _pack(problem: Problem) -> Backups:
    mdp, is_live = problem.mdp, np.repeat(problem.live, problem.mdp.actions)
    pairs, outcomes = np.flatnonzero(is_live), is_live[problem.world.outcome_pairs]
    first = np.r_[0, np.diff(mdp.first)[pairs].cumsum()]
    indices = [array.astype(np.uint32) for array in (pairs, first, mdp.next_state[outcomes])]
    return Backups(
        indices[0], indices[1], indices[2], mdp.probability[outcomes], problem.rewards[pairs]
    )


class Sweeper(Method):
    """Q-iteration and policy evaluation. A sweep reads only the table of the sweep before."""

    def __init__(self, algorithm: str, problem: Problem, tuning: Tuning) -> None:
        self._sweep = np.zeros(1, SWEEP)[0]
        self.old_values = np.zeros(problem.shape[0])
        super().__init__(algorithm, problem, tuning)

    def retune(self, problem: Problem, tuning: Tuning) -> None:
        super().retune(problem, tuning)
        self._backups = _pack(problem)
        is_fixed = self.algorithm == "policy-evaluation"
        self._odds = problem.odds(self.policy).ravel() if is_fixed else np.empty(0)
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
        return divmod(int(self._backups.pairs[self._sweep["cursor"] - 1]), self.problem.mdp.actions)

    def advance(self, steps: int = ENDLESS, rounds: int = ENDLESS) -> None:
        _back_up(
            self._backups, self.problem.gamma, self._odds, self.q.reshape(-1), self.old_values,
            self._sweep, self.steps + steps, self.rounds + rounds,
        )  # fmt: skip
        self.finished = bool(self._sweep["settled"])


@kernel
def _back_up(
    backups: Backups,
    gamma: float,
    odds: Floats,
    q: Floats,
    old_values: Floats,
    sweep: Record,
    last_step: int,
    last_sweep: int,
) -> None:
    pairs, first, next_state, probability, rewards = backups
    actions = np.uint64(len(q) // len(old_values))
    while sweep.steps < last_step and sweep.sweeps < last_sweep and not sweep.settled:
        if sweep.cursor == 0:
            for start in pairs[::actions]:
                value = 0.0 if len(odds) else q[start]
                for pair in range(start, start + actions):
                    value = value + odds[pair] * q[pair] if len(odds) else max(value, q[pair])
                old_values[start // np.uint32(actions)] = value

        count, changed = min(len(pairs) - sweep.cursor, last_step - sweep.steps), sweep.changed
        for index in range(np.uint64(sweep.cursor), np.uint64(sweep.cursor + count)):
            ahead = 0.0
            outcome, end = np.uint64(first[index]), first[index + np.uint64(1)]
            while outcome < end:  # a range would be set up for vectors, and there are so few
                ahead += probability[outcome] * old_values[next_state[outcome]]
                outcome += np.uint64(1)
            new = rewards[index] + gamma * ahead
            if not changed:
                noise = SETTLED * (abs(rewards[index]) + abs(ahead)) + 1e-300
                changed = abs(new - q[pairs[index]]) > noise
            q[pairs[index]] = new
        sweep.steps += count
        sweep.cursor, sweep.changed = sweep.cursor + count, changed
        if sweep.cursor == len(pairs):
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
