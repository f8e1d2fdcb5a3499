"""Policies as arrows, and the latest update as a rule with its numbers in it."""

from collections.abc import Sequence

import numpy as np

from agents.tabular.exact import best_actions
from agents.tabular.learner import Learner
from agents.tabular.method import Method
from agents.tabular.planning import PolicyIteration, Sweeper
from sim.grid.world import Ints, World
from tracks.track import Floats

ARROWS = {
    **{(-1, 0): "↑", (0, 1): "→", (1, 0): "↓", (0, -1): "←", (0, 0): "•"},
    **{(-1, 1): "↗", (1, 1): "↘", (1, -1): "↙", (-1, -1): "↖"},
}
SYMBOLS = {"alpha": "α", "epsilon": "ε", "gamma": "γ", "lambda_": "λ", "replays": "N"}


def action_names(world: World) -> list[str]:
    return [
        ARROWS[move] if move else str(name)
        for name, move in zip(world.actions, world.moves, strict=True)
    ]


def arrows(world: World, q: Floats, states: Sequence[int] | Ints) -> list[str]:
    """Each state's greedy actions, or a dot where all are alike."""
    names = action_names(world)
    masks = best_actions(q[states]) @ (1 << np.arange(len(names)))
    texts = {
        mask: "".join(name for bit, name in enumerate(names) if mask >> bit & 1)
        for mask in np.unique(masks).tolist()
    }
    if len(names) > 1:
        texts[2 ** len(names) - 1] = "·"
    return [texts[mask] for mask in masks.tolist()]


def number(value: float, width: int = 7) -> str:
    """As many digits as fit, up to four; nothing if even one does not."""
    texts = (
        f"{value + 0:.{digits}g}".replace("e-0", "e-").replace("e+0", "e")
        for digits in (4, 3, 2, 1)
    )
    forms = (
        form
        for text in texts
        for form in (text, text.replace("0.", ".", text.lstrip("-")[:2] == "0."))
    )
    return next((form for form in forms if len(form) <= width), "")


def latest_update(method: Method) -> list[str]:
    """What happened, the rule, and the rule with this step's numbers."""
    if isinstance(method, PolicyIteration):
        return _policy_iteration(method)
    if isinstance(method, Sweeper):
        return _backup(method)
    assert isinstance(method, Learner)
    return (
        _monte_carlo(method) if method.algorithm.startswith("mc") else _temporal_difference(method)
    )


def _n(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def _pair(world: World, state: int, action: int) -> str:
    return f"{str(world.states[state]).replace(' ', '')},{action_names(world)[action]}"


def _step(learner: Learner) -> str:
    world, now = learner.problem.world, learner.now
    kind = (
        "exploring"
        if now["explored"]
        else "by its policy"
        if learner.rule.follows_policy
        else "greedy"
    )
    ending = (
        ", the end" if world.mdp.terminal[learner.state] else ", cut off" if now["over"] else ""
    )
    return (
        f"x={world.states[now['state']]}  u={action_names(world)[now['action']]} ({kind})  "
        f"r={number(world.mdp.reward[now['outcome']])}  x'={world.states[learner.state]}{ending}"
    )


def _temporal_difference(learner: Learner) -> list[str]:
    world, now, rule = learner.problem.world, learner.now, learner.rule
    ahead = "Q(x',u')" if rule.on_policy else "max Q(x',·)"
    formula = f"Q(x,u) ← Q(x,u) + α·[r + γ·{ahead} − Q(x,u)]"
    if not now["episode_steps"]:
        return ["An episode begins.", formula, ""]
    if now["pending"]:
        return [_step(learner), formula, "The update waits for u', the next move."]
    if now["traces"] > 1:
        formula += f"; {now['traces'] - 1} more by their traces"
    elif now["replays"]:
        formula += f"; then {now['replays']} replayed"
    old, reward = now["old_q"], world.mdp.reward[now["outcome"]]
    error = f"{number(reward)} + {_n(rule.gamma)}·{_n(now['ahead'])} − {_n(old)}"
    change = f"{number(old)} + {_n(now['alpha'])}·[{error}] = {number(now['new_q'])}"
    return [_step(learner), formula, f"Q({_pair(world, now['state'], now['action'])}) ← {change}"]


def _monte_carlo(learner: Learner) -> list[str]:
    now, formula = learner.now, "G ← r + γ·G backwards;  A(x,u) += G;  C(x,u) += 1;  Q = A / C"
    if not now["episode_steps"]:
        return ["An episode begins.", formula, ""]
    if not now["over"]:
        return [_step(learner), formula, "Q is frozen until the episode ends."]
    state, action = divmod(int(learner.tables.store[0, 0]), learner.q.shape[1])
    average = f"{number(now['first_sum'])} / {now['first_count']} = {number(now['new_q'])}"
    pair = _pair(learner.problem.world, state, action)
    result = f"First step: G={number(now['first_return'])}, Q({pair}) = {average}"
    if learner.rule.follows_policy and learner.rounds % learner.rule.batch_episodes == 0:
        result += " · policy improved"
    return [_step(learner), formula, result + f" · {now['capped']} cut off" * bool(now["capped"])]


def _backup(sweeper: Sweeper) -> list[str]:
    ahead = "max Q(x',·)" if sweeper.algorithm == "q-iteration" else "Q(x',h(x'))"
    formula = f"Q(x,u) ← Σ p·[r + γ·{ahead}], reading the last sweep's table"
    if not sweeper.steps:
        return ["No sweep yet.", formula, ""]
    problem, (state, action) = sweeper.problem, sweeper.last_pair
    mdp, pair = problem.mdp, state * problem.mdp.actions + action
    terms = [
        f"{number(mdp.probability[o], 5)}·[{number(mdp.reward[o])}+{_n(problem.gamma)}·"
        f"{_n(sweeper.old_values[mdp.next_state[o]])}]"
        for o in range(mdp.first[pair], mdp.first[pair + 1])[:4]
    ]
    result = f"Q({_pair(problem.world, state, action)}) ← {number(sweeper.q[state, action])}"
    state_now = "Converged: the last sweep changed nothing." if sweeper.finished else "Sweeping."
    return [state_now, formula, f"{result} = {' + '.join(terms[:3])}{' + …' * (len(terms) > 3)}"]


def _policy_iteration(method: PolicyIteration) -> list[str]:
    evaluation, improvement = "Solve Q(x,u) = Σ p·[r + γ·Q(x',h(x'))]", "h(x) ← argmax Q(x,·)"
    if not method.steps:
        return ["The arrows show the first policy, h.", evaluation, ""]
    if method.steps % 2:
        return [
            "Evaluated h exactly.",
            evaluation,
            f"Value of the start: {number(method.start_value())}",
        ]
    verdict = "Converged: h is optimal." if method.finished else "Improved h."
    return [verdict, improvement, f"States whose action changed: {method.changes}"]
