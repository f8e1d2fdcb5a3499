"""TD evaluation, SARSA and Q-learning, with replacing traces or experience replay.

Terminal states keep Q = 0, so a target there is just the reward. A step limit bootstraps as usual.
"""

from agents.tabular.acting import (
    NONE,
    Rule,
    Tables,
    best_value,
    choose,
    clear_traces,
    end_episode,
    next_step,
    step_size,
)
from sim.dice import uniform
from sim.grid.world import MDP
from sim.jit import Record, inlined, kernel

CUT_EXPLORING, CUT_NON_GREEDY, CUT_NEVER = range(3)
BACKWARD, FORWARD, RANDOM = range(3)
FAINTEST_TRACE = 1e-12


@kernel
def run(
    mdp: MDP, tables: Tables, now: Record, rule: Rule, last_step: int, last_episode: int
) -> None:
    while next_step(mdp, tables, now, rule, last_step, last_episode):
        _learn(mdp, tables, now, rule)


@inlined
def _learn(mdp: MDP, tables: Tables, now: Record, rule: Rule) -> None:
    q, pair = tables.q, now.state * mdp.actions + now.action
    if mdp.terminal[now.next_state]:
        now.ahead = 0.0
    elif rule.on_policy:
        if now.next_action == NONE:  # chosen before the update, and then carried out
            choose(mdp, tables, now, rule)
        now.ahead = q[now.next_state * mdp.actions + now.next_action]
    else:
        now.ahead = best_value(q, mdp.actions, now.next_state)
    now.old_q, now.alpha = q[pair], step_size(tables, now, rule, pair)
    delta = mdp.reward[now.outcome] + rule.gamma * now.ahead - q[pair]

    if rule.has_traces:
        _spread_along_traces(tables, now, rule, pair, delta)
    else:
        q[pair] += now.alpha * delta
    now.new_q, now.pending = q[pair], False
    if len(tables.store):
        _replay(mdp, tables, now, rule, pair)
    if now.over:
        end_episode(mdp, now, rule)


@inlined
def _spread_along_traces(tables: Tables, now: Record, rule: Rule, pair: int, delta: float) -> None:
    strayed = now.explored if rule.cut == CUT_EXPLORING else not now.was_greedy
    if strayed and not rule.on_policy and rule.cut != CUT_NEVER:
        clear_traces(tables, now)

    alive = 0
    for index in range(now.traces):
        earlier = tables.traced[index]
        trace = tables.trace[earlier] * rule.gamma * rule.lambda_
        if trace < FAINTEST_TRACE or earlier == pair:
            tables.trace[earlier] = 0
        else:
            tables.q[earlier] += tables.trace_alpha[earlier] * delta * trace
            tables.trace[earlier], tables.traced[alive] = trace, earlier
            alive += 1
    tables.q[pair] += now.alpha * delta
    tables.trace[pair], tables.trace_alpha[pair], tables.traced[alive] = 1.0, now.alpha, pair
    now.traces = alive + 1


@inlined
def _replay(mdp: MDP, tables: Tables, now: Record, rule: Rule, pair: int) -> None:
    store, capacity = tables.store, len(tables.store)
    store[now.stored % capacity, 0], store[now.stored % capacity, 1] = pair, now.outcome
    now.stored += 1
    size = min(now.stored, capacity)
    now.replays = rule.replays if rule.replay_order == RANDOM else min(rule.replays, size)
    for turn in range(now.replays):
        if rule.replay_order == RANDOM:
            row = int(uniform(now) * size)
        else:
            age = turn if rule.replay_order == BACKWARD else now.replays - 1 - turn
            row = (now.stored - 1 - age) % capacity
        old, outcome = store[row, 0], store[row, 1]
        ahead = best_value(tables.q, mdp.actions, mdp.next_state[outcome])
        target = mdp.reward[outcome] + rule.gamma * ahead
        tables.q[old] += step_size(tables, now, rule, old) * (target - tables.q[old])
        tables.replayed[turn] = old
