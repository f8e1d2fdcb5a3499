"""What every learner from experience shares: its memory, schedules, ε-greedy choice and moves."""

from typing import NamedTuple

import numpy as np

from agents.tabular.exact import ANY_ACTION
from sim.dice import uniform
from sim.grid.world import MDP, Ints
from sim.jit import Record, inlined
from tracks.track import Floats

NONE = -1
CONSTANT, GEOMETRIC, VISITS = range(3)


class Rule(NamedTuple):
    """An algorithm and its settings, as kernels read them. Words become their index."""

    on_policy: bool
    follows_policy: bool
    """Acts ε-greedily around `Tables.policy`, not around the greedy action."""
    has_traces: bool
    exploring_starts: bool
    gamma: float
    lambda_: float
    cut: int
    replays: int
    replay_order: int
    batch_episodes: int
    step_limit: int
    alpha: float
    alpha_schedule: int
    alpha_decay: float
    alpha_power: float
    epsilon: float
    epsilon_schedule: int
    epsilon_decay: float
    epsilon_power: float


class Tables(NamedTuple):
    """Flat tables are indexed by pair: state * actions + action."""

    q: Floats
    policy: Ints
    visits: Ints
    state_visits: Ints
    reachable: Ints
    trace: Floats
    trace_alpha: Floats
    traced: Ints
    """The first `traces` of these are the pairs whose trace is alive."""
    store: Ints
    """Rows of (pair, outcome): the episode for Monte Carlo, a ring of all steps for replay."""
    replayed: Ints
    return_sums: Floats
    return_counts: Ints


NOW = np.dtype(
    [
        ("random_state", "u8"),
        # The latest step
        ("state", "i8"),
        ("action", "i8"),
        ("outcome", "i8"),
        ("next_state", "i8"),
        ("next_action", "i8"),  # NONE until it has been chosen
        ("explored", "?"),
        ("was_greedy", "?"),
        ("next_explored", "?"),
        ("next_greedy", "?"),
        ("pending", "?"),  # taken, and not yet learned from
        ("over", "?"),  # it was the episode's last
        # The latest update, for the screen
        ("alpha", "f8"),
        ("old_q", "f8"),
        ("ahead", "f8"),
        ("new_q", "f8"),
        ("first_return", "f8"),
        ("first_sum", "f8"),
        ("first_count", "i8"),
        ("replays", "i8"),
        # The episode, and the run
        ("episode_steps", "i8"),
        ("episode_return", "f8"),
        ("traces", "i8"),
        ("stored", "i8"),
        ("steps", "i8"),
        ("episodes", "i8"),
        ("capped", "i8"),
        ("ended_steps", "i8"),
        ("ended_return", "f8"),
        ("alpha_factor", "f8"),
        ("epsilon_factor", "f8"),
    ],
    align=True,
)


@inlined
def step_size(tables: Tables, now: Record, rule: Rule, pair: int) -> float:
    if rule.alpha_schedule == VISITS:
        return float(rule.alpha / tables.visits[pair] ** rule.alpha_power)
    return float(rule.alpha * now.alpha_factor)


@inlined
def best_value(q: Floats, actions: int, state: int) -> float:
    best: float = q[state * actions]
    for action in range(1, actions):
        best = max(best, q[state * actions + action])
    return best


@inlined
def greedy_action(q: Floats, actions: int, state: int, now: Record) -> int:
    """Ties break at random."""
    best, ties, choice = best_value(q, actions, state), 0, 0
    for action in range(actions):
        is_best = q[state * actions + action] == best
        ties += is_best
        choice = action if is_best else choice
    if ties > 1:
        skip = int(uniform(now) * ties)
        for action in range(actions):
            if q[state * actions + action] == best:
                choice = action if skip == 0 else choice
                skip -= 1
    return choice


@inlined
def choose(mdp: MDP, tables: Tables, now: Record, rule: Rule) -> None:
    """Pick `next_action` in `next_state`, ε-greedily."""
    state = now.next_state
    epsilon = rule.epsilon * now.epsilon_factor
    if rule.epsilon_schedule == VISITS:
        epsilon = rule.epsilon / (tables.state_visits[state] + 1) ** rule.epsilon_power
    now.next_explored = uniform(now) < epsilon or (rule.exploring_starts and not now.episode_steps)
    now.next_greedy = True
    if now.next_explored or (rule.follows_policy and tables.policy[state] == ANY_ACTION):
        now.next_action = int(uniform(now) * mdp.actions)
        value = tables.q[state * mdp.actions + now.next_action]
        now.next_greedy = value == best_value(tables.q, mdp.actions, state)
    elif rule.follows_policy:
        now.next_action = tables.policy[state]
    else:
        now.next_action = greedy_action(tables.q, mdp.actions, state, now)


@inlined
def clear_traces(tables: Tables, now: Record) -> None:
    for index in range(now.traces):
        tables.trace[tables.traced[index]] = 0
    now.traces = 0


@inlined
def begin_episode(mdp: MDP, tables: Tables, now: Record, rule: Rule) -> None:
    starts = tables.reachable if rule.exploring_starts else mdp.starts
    now.next_state, now.next_action = starts[int(uniform(now) * len(starts))], NONE
    now.episode_steps, now.episode_return, now.over = 0, 0.0, False
    clear_traces(tables, now)


@inlined
def move(mdp: MDP, tables: Tables, now: Record, rule: Rule) -> None:
    """Take one step in the world, with the action already chosen if there is one."""
    if now.over:
        begin_episode(mdp, tables, now, rule)
    if now.next_action == NONE:
        choose(mdp, tables, now, rule)
    now.state, now.action, now.next_action = now.next_state, now.next_action, NONE
    now.explored, now.was_greedy = now.next_explored, now.next_greedy
    pair = now.state * mdp.actions + now.action
    outcome, last = mdp.first[pair], mdp.first[pair + 1] - 1
    if outcome < last:
        draw = uniform(now) - mdp.probability[outcome]
        while draw >= 0 and outcome < last:
            outcome += 1
            draw -= mdp.probability[outcome]
    now.outcome, now.next_state, now.pending = outcome, mdp.next_state[outcome], True
    tables.visits[pair] += 1
    tables.state_visits[now.state] += 1
    now.steps += 1
    now.episode_steps += 1
    now.episode_return += mdp.reward[outcome]
    now.over = mdp.terminal[now.next_state] or now.episode_steps >= rule.step_limit


@inlined
def next_step(
    mdp: MDP, tables: Tables, now: Record, rule: Rule, last_step: int, last_episode: int
) -> bool:
    """Whether there is a step to learn from: one already taken, or a new one within the limits."""
    if not now.pending and now.steps < last_step and now.episodes < last_episode:
        move(mdp, tables, now, rule)
    return bool(now.pending)


@inlined
def end_episode(mdp: MDP, now: Record, rule: Rule) -> None:
    now.over = True
    now.episodes += 1
    now.capped += not mdp.terminal[now.next_state]
    now.ended_steps += now.episode_steps
    now.ended_return += now.episode_return
    if rule.alpha_schedule == GEOMETRIC:
        now.alpha_factor *= rule.alpha_decay
    if rule.epsilon_schedule == GEOMETRIC:
        now.epsilon_factor *= rule.epsilon_decay
