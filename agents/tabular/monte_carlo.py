"""Every-visit Monte Carlo: policy iteration, and the optimistic kind that improves at once.

Q is frozen during an episode. The returns of one that was cut at the step limit are biased.
"""

from agents.tabular.acting import Rule, Tables, best_value, end_episode, greedy_action, next_step
from sim.grid.world import MDP
from sim.jit import Record, inlined, kernel


@kernel
def run(
    mdp: MDP, tables: Tables, now: Record, rule: Rule, last_step: int, last_episode: int
) -> None:
    while next_step(mdp, tables, now, rule, last_step, last_episode):
        now.pending = False
        tables.store[now.episode_steps - 1, 0] = now.state * mdp.actions + now.action
        tables.store[now.episode_steps - 1, 1] = now.outcome
        if now.over:
            _average_returns(mdp, tables, now, rule)
            end_episode(mdp, now, rule)
            if rule.follows_policy and now.episodes % rule.batch_episodes == 0:
                _improve(mdp, tables, now)


@inlined
def _average_returns(mdp: MDP, tables: Tables, now: Record, rule: Rule) -> None:
    following = 0.0
    for step in range(now.episode_steps - 1, -1, -1):
        pair, outcome = tables.store[step, 0], tables.store[step, 1]
        following = mdp.reward[outcome] + rule.gamma * following
        tables.return_sums[pair] += following
        tables.return_counts[pair] += 1
        tables.q[pair] = tables.return_sums[pair] / tables.return_counts[pair]
    first = tables.store[0, 0]
    now.first_return, now.new_q = following, tables.q[first]
    now.first_sum, now.first_count = tables.return_sums[first], tables.return_counts[first]


@inlined
def _improve(mdp: MDP, tables: Tables, now: Record) -> None:
    for state in tables.reachable:
        first = state * mdp.actions
        if tables.q[first + tables.policy[state]] < best_value(tables.q, mdp.actions, state):
            tables.policy[state] = greedy_action(tables.q, mdp.actions, state, now)
        for pair in range(first, first + mdp.actions):
            tables.return_sums[pair] = tables.return_counts[pair] = 0
