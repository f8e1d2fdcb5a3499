"""The right answers: a policy's values by a linear solve, and the best policy's."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import spsolve

from sim.grid.world import MDP, Flags, Ints, World
from sim.jit import kernel
from tracks.errors import InputError
from tracks.track import Floats

NEAR_TIE = 1e-10
"""Relative, since far from a goal discounted values are tiny and yet tell the way."""
CLEAR_GAIN = 1e-12
ANY_ACTION = -1
"""In a policy: all actions are equally likely."""
SWEEPS_BETWEEN_SOLVES = 100


class Problem:
    """A world with a discount. Raises InputError if it has no sensible solution."""

    def __init__(self, world: World, gamma: float | None = None) -> None:
        self.world, self.mdp = world, world.mdp
        self.gamma = float(world.gamma if gamma is None else gamma)
        mdp, pairs = world.mdp, world.outcome_pairs
        self.shape = len(mdp.terminal), mdp.actions
        self._from = pairs // mdp.actions
        weighted = mdp.probability * mdp.reward
        self.rewards = np.bincount(pairs, weighted, len(mdp.first) - 1).astype(float)
        """The expected reward of each pair."""

        reachable = np.zeros(len(mdp.terminal), bool)
        reachable[self._search(self._from, mdp.next_state, mdp.starts)] = True
        if len(world.goals) and not reachable[world.goals].any():
            raise InputError(f"{world.name}: no goal can be reached from the start. Open a way.")
        self.reachable: Ints = np.flatnonzero(reachable & ~mdp.terminal)
        self._nearest_first = self._search(mdp.next_state, self._from, np.flatnonzero(mdp.terminal))
        self.live: Flags = ~mdp.terminal
        """The states that have a value. At γ = 1, a sealed-off pocket has none."""
        if self.gamma == 1:
            self.live = self.live & np.isin(np.arange(len(reachable)), self._nearest_first)
            self._require_ending(~self.live & reachable & ~mdp.terminal, "no episode can end")

    @cached_property
    def ending_policy(self) -> Ints:
        """Search back from the ends, goals first: in each state, the likeliest step towards one."""
        mdp, count = self.mdp, self.shape[0]
        rank = np.full(count, 2 * count)
        rank[self._nearest_first] = count + np.arange(len(self._nearest_first))
        to_goals = self._search(mdp.next_state, self._from, self.world.goals)
        rank[to_goals] = np.arange(len(to_goals))
        nearer = mdp.probability * (rank[mdp.next_state] < rank[self._from])
        chances = np.bincount(self.world.outcome_pairs, nearer, len(self.rewards))
        return np.asarray(chances.reshape(self.shape).argmax(axis=1))

    @property
    def best_start_value(self) -> float:
        return float(self.optimal[0].max(axis=1)[self.mdp.starts].mean())

    def odds(self, policy: Ints, epsilon: float = 0.0) -> Floats:
        """Each action's probability when acting ε-greedily around `policy`."""
        chosen = np.where(
            policy[:, None] == ANY_ACTION, 1 / self.shape[1], np.eye(self.shape[1])[policy]
        )
        return np.asarray((1 - epsilon) * chosen + epsilon / self.shape[1])

    def q_from(self, values: Floats) -> Floats:
        ahead = self.mdp.probability * values[self.mdp.next_state]
        q = self.rewards + self.gamma * np.bincount(
            self.world.outcome_pairs, ahead, len(self.rewards)
        )
        return np.asarray(q.reshape(self.shape) * self.live[:, None])

    def evaluate(self, odds: Floats, trouble: str = "that policy never ends") -> Floats:
        """The Q of a policy: solve V = r + γPV."""
        weights = (odds * self.live[:, None]).ravel()[
            self.world.outcome_pairs
        ] * self.mdp.probability
        taken, count = weights > 0, self.shape[0]
        source, target = self._from[taken], self.mdp.next_state[taken]
        if self.gamma == 1:
            endless = np.ones(count, bool)
            endless[self._search(target, source, np.flatnonzero(~self.live))] = False
            self._require_ending(endless, trouble)
        moves = sparse.csc_array((weights[taken], (source, target)), shape=(count, count))
        rewards = (self.rewards.reshape(self.shape) * odds).sum(axis=1) * self.live
        return self.q_from(
            spsolve(sparse.eye_array(count, format="csc") - self.gamma * moves, rewards)
        )

    @cached_property
    def optimal(self) -> tuple[Floats, Ints]:
        """Q* and a best policy, by policy iteration with in-place sweeps between its solves."""
        policy, seen = self.ending_policy.copy(), set()
        rest = np.setdiff1d(np.flatnonzero(self.live), self._nearest_first)
        order = np.r_[self._nearest_first[self.live[self._nearest_first]], rest]
        while (key := policy.tobytes()) not in seen:
            seen.add(key)
            q = self.evaluate(self.odds(policy), "a loop pays for ever")
            values = q[np.arange(len(q)), policy]
            _improve_in_place(self.mdp, self.rewards, self.gamma, order, values, policy)
        if self.gamma == 1:
            self._require_ending(self._better_off_idling(values), "it is best never to end")
        return q, policy

    def _better_off_idling(self, values: Floats) -> Flags:
        """The states of negative value in which the agent could stay for ever at no cost."""
        idling, free = values < -1e-9, self.rewards == 0
        while True:
            leaves = np.bincount(self.world.outcome_pairs, ~idling[self.mdp.next_state], len(free))
            still = idling & (free & (leaves == 0)).reshape(self.shape).any(axis=1)
            if (still == idling).all():
                return np.asarray(still)
            idling = still

    def _require_ending(self, endless: Flags, trouble: str) -> None:
        if endless.any():
            state = self.world.states[int(endless.argmax())]
            raise InputError(
                f"{self.world.name}: from state {state}, {trouble}. With γ = 1 episodes must end. "
                "Lower γ, or change the world or the policy."
            )

    def _search(self, source: Ints, target: Ints, roots: Ints) -> Ints:
        """The states that these edges lead to from the roots, nearest first."""
        hub = self.shape[0]
        edges = np.r_[source, np.full(len(roots), hub)], np.r_[target, roots]
        graph = sparse.csr_array((np.ones(len(edges[0])), edges), shape=(hub + 1, hub + 1))
        return np.asarray(breadth_first_order(graph, hub, return_predecessors=False)[1:], np.int64)


def best_actions(q: Floats, tolerance: float = NEAR_TIE) -> Flags:
    best = q.max(axis=1, keepdims=True)
    return np.asarray(q >= best - tolerance * np.abs(best))


def improved(policy: Ints, q: Floats) -> Ints:
    """Greedy, but keeping the current action on a near-tie."""
    return np.where(best_actions(q)[np.arange(len(q)), policy], policy, q.argmax(axis=1))


@kernel
def _improve_in_place(
    mdp: MDP, rewards: Floats, gamma: float, order: Ints, values: Floats, policy: Ints
) -> None:
    """An action changes only for a clear gain, so a policy that ends does not drift into a loop."""
    for _ in range(SWEEPS_BETWEEN_SOLVES):
        changed = False
        for state in order:
            for action in range(mdp.actions):
                pair = state * mdp.actions + action
                ahead = 0.0
                for outcome in range(mdp.first[pair], mdp.first[pair + 1]):
                    ahead += mdp.probability[outcome] * values[mdp.next_state[outcome]]
                q = rewards[pair] + gamma * ahead
                if q > values[state] + CLEAR_GAIN * (abs(rewards[pair]) + abs(ahead)):
                    values[state], policy[state], changed = q, action, True
        if not changed:
            return
