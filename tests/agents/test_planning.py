"""tabular_answers.json was computed apart from this code, to six decimals."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.tabular.exact import Problem, best_actions
from agents.tabular.learner import make_method
from agents.tabular.settings import Tuning
from sim.grid.library import build, load_world
from tracks.errors import InputError
from tracks.grid_map import parse_map

ANSWERS = json.loads(Path(__file__).with_name("tabular_answers.json").read_text())
LECTURE = [name for name in ANSWERS if "Q_star" in ANSWERS[name]]
RACETRACKS = ["racetrack_left", "racetrack_right"]
MAPS = [name for name in ANSWERS if name not in LECTURE + RACETRACKS]
SOLVERS = ["exact", "q-iteration", "policy-iteration"]


def close(expected):
    return pytest.approx(np.array(expected, float), abs=1e-6)


def solve(world, algorithm, **settings):
    if algorithm == "exact":
        return Problem(world).optimal[0]
    method = make_method(algorithm, Problem(world), Tuning(**settings))
    method.advance()
    return method.q


def best_names(world, q, state):
    return [world.actions[a] for a in np.flatnonzero(best_actions(q, 1e-9)[state])]


def from_text(text):
    return build(parse_map("m", text))


@pytest.mark.parametrize("algorithm", SOLVERS)
@pytest.mark.parametrize("name", LECTURE)
def test_the_lectures_worlds(name, algorithm):
    world, answers = load_world(name), ANSWERS[name]
    q = solve(world, algorithm)
    assert world.gamma == answers["gamma"]
    assert q == close(answers["Q_star"]) and q.max(axis=1) == close(answers["V_star"])
    for state, best in enumerate(answers["optimal_policy"]):
        assert best is None or best_names(world, q, state) == best


@pytest.mark.parametrize("name", LECTURE)
def test_each_sweep_and_each_policy_on_the_way(name):
    world, answers = load_world(name), ANSWERS[name]
    assert solve(world, "policy-evaluation", policy="first") == close(
        answers["Q_of_always_first_action"]
    )
    sweeper = make_method("q-iteration", Problem(world), Tuning())
    for table in answers["q_iteration_first_4_synchronous_sweeps"]:
        sweeper.advance(steps=3)
        sweeper.advance(rounds=1)
        assert sweeper.q == close(table)

    method, policies = make_method("policy-iteration", Problem(world), Tuning()), []
    while not method.finished:
        ends = world.mdp.terminal
        policies.append(
            [None if end else world.actions[a] for a, end in zip(method.policy, ends, strict=True)]
        )
        method.advance(rounds=1)
    assert policies == answers["policy_iteration_sequence"]


@pytest.mark.parametrize("algorithm", SOLVERS)
@pytest.mark.parametrize("name", MAPS)
def test_the_textbook_maps(name, algorithm):
    world, answers = load_world(name), ANSWERS[name]
    q = solve(world, algorithm)
    assert q.max(axis=1) == close(np.nan_to_num(np.array(answers["V_star"], float)).ravel())
    for state, best in enumerate(cell for row in answers["optimal_policy"] for cell in row):
        assert best is None or "".join(best_names(world, q, state)) == best
    if "Q_star_start" in answers:
        [start] = world.mdp.starts
        assert list(answers["Q_star_start"]) == world.actions
        assert q[start] == close(list(answers["Q_star_start"].values()))
    if "optimal_steps" in answers:
        assert len(greedy_path(world, q)) == answers["optimal_steps"]


def greedy_path(world, q):
    state, path = world.mdp.starts[0], ""
    while not world.mdp.terminal[state]:
        action = q[state].argmax()
        path += world.actions[action]
        state = world.mdp.next_state[world.mdp.first[state * q.shape[1] + action]]
    return path


@pytest.mark.parametrize("algorithm", SOLVERS)
@pytest.mark.parametrize("noise", [0.1, 0])
@pytest.mark.parametrize(("name", "states"), [("racetrack_left", 7014), ("racetrack_right", 12167)])
def test_the_racetracks(name, states, noise, algorithm):
    world, answers = load_world(name, {"slip": noise}), ANSWERS[name][f"noise_{noise}"]
    q, starts = solve(world, algorithm), world.mdp.starts
    assert (~world.mdp.terminal).sum() == states
    assert q[starts].max(axis=1) == close(answers["V_star_start_cells_left_to_right"])
    assert [list(map(list, best_names(world, q, s))) for s in starts] == answers[
        "optimal_first_actions"
    ]


def test_the_random_policy_on_the_ab_grid():
    q = solve(load_world("ab_gridworld"), "policy-evaluation", policy="random")
    assert q.mean(axis=1) == close(np.ravel(ANSWERS["ab_gridworld"]["V_uniform_random_policy"]))


def sarsa_fixed_point(problem, epsilon):
    q = problem.optimal[0]
    for _ in range(30):
        odds = problem.odds(q.argmax(axis=1), epsilon)
        q = problem.evaluate(odds)
    return q, odds


@pytest.mark.parametrize("name", LECTURE)
def test_the_values_of_exploring_policies(name):
    q, _ = sarsa_fixed_point(Problem(load_world(name)), 0.3)
    assert q == close(ANSWERS[name]["sarsa_fixed_point_epsilon_0_3"]["Q"])


def test_what_exploring_costs_on_the_cliff():
    problem, answers = Problem(load_world("cliff_walking")), ANSWERS["cliff_walking"]
    q, odds = sarsa_fixed_point(problem, 0.1)
    assert answers["sarsa_fixed_point_epsilon_0_1"] == {
        "greedy_path": greedy_path(problem.world, q),
        "expected_return_while_exploring": pytest.approx(q[36] @ odds[36], abs=1e-6),
    }
    odds = problem.odds(best_actions(problem.optimal[0]).argmax(axis=1), 0.1)
    expected = answers["expected_return_of_optimal_policy_with_epsilon_0_1"]["value"]
    assert problem.evaluate(odds)[36] @ odds[36] == close(expected)


@pytest.mark.parametrize("name", ["frozen_lake_4x4", "frozen_lake_8x8"])
def test_the_best_chance_on_the_ice_within_its_time_limit(name):
    world = load_world(name)
    sweeper = make_method("q-iteration", Problem(world, gamma=1), Tuning())
    sweeper.advance(rounds=world.step_limit)
    assert sweeper.start_value() == close(
        ANSWERS[name]["best_success_probability_within_time_limit"]
    )


@pytest.mark.parametrize(
    ("id", "ours"),
    [
        ("FrozenLake-v1", "frozen_lake_4x4"),
        ("frozenlake8x8", "frozen_lake_8x8"),
        ("CliffWalking", "cliff_walking"),
    ],
)
def test_gymnasiums_models_have_the_same_solutions(id, ours):
    theirs, ours = load_world(id), load_world(ours)
    q, live = Problem(theirs, ours.gamma).optimal[0], ~ours.mdp.terminal
    assert q[live] == close(solve(ours, "exact")[live])


def test_taxi_earns_its_known_mean_return():
    taxi = load_world("Taxi")
    assert Problem(taxi, gamma=1).optimal[0].max(axis=1)[taxi.mdp.starts].mean() == close(7.93)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("..G", "has no start"),
        ("S#G", "no goal can be reached"),
        ("gamma: 1\nS..", "no episode can end"),
        ("gamma: 1\nreward 0 1: 1\nS..G", "a loop pays for ever"),
        ("gamma: 1\ngoal_reward: -1\nS..G", "best never to end"),
        ("SAG", "needs one landing a"),
    ],
)
def test_a_world_without_an_answer_gets_a_message(text, message):
    with pytest.raises(InputError, match=message):
        solve(from_text(text), "q-iteration")


def test_a_policy_that_never_ends_gets_a_message():
    for algorithm in ("policy-evaluation", "td"):
        with pytest.raises(InputError, match="that policy never ends"):
            solve(load_world("cliff_walking"), algorithm, policy="first", epsilon=0)


def test_a_sealed_pocket_does_no_harm():
    q = solve(from_text("gamma: 1\nstep_reward: -1\nS.G#."), "q-iteration")
    assert q.max(axis=1).tolist() == [-1, 0, 0, 0, 0]


def test_the_way_is_known_however_small_the_values():
    q = solve(from_text("gamma: 0.5\nS" + "." * 300 + "G"), "q-iteration")
    assert (
        q[0, 1] == 0.5**300
        and best_actions(q)[:301].tolist() == [[False, True, False, False]] * 301
    )


@given(
    st.lists(st.text("....#CH12", min_size=4, max_size=4), min_size=2, max_size=4),
    st.sampled_from(["gamma: 1\nstep_reward: -1", "gamma: 1", "gamma: 0.9\nhole_reward: -2"]),
    st.sampled_from(["slip: 0", "slip: 0.3", "actions: eight stay\nslip: 0.1"]),
)
def test_the_three_solvers_agree_on_any_map(rows, rewards, moves):
    world = from_text("\n".join([rewards, moves, "S...", *rows, "...G"]))
    chances = np.bincount(world.outcome_pairs, world.mdp.probability, len(world.mdp.first) - 1)
    assert chances == close(np.repeat(~world.mdp.terminal, len(world.actions)))
    try:
        exact = solve(world, "exact")
    except InputError:
        return
    for algorithm in SOLVERS[1:]:
        assert solve(world, algorithm) == close(exact)


def test_the_manuals_example_map_can_be_solved():
    manual = (Path(__file__).parents[2] / "docs" / "grid-lab.md").read_text("utf-8")
    world = from_text(manual.partition("```text\n")[2].partition("```")[0])
    assert Problem(world).optimal[0][world.mdp.starts[0]].max() < 0
