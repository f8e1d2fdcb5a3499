import csv
import json
from pathlib import Path

import numpy as np
import pytest

from agents.tabular.curves import Contender, Curve, compare
from agents.tabular.exact import Problem
from agents.tabular.lab import Lab
from agents.tabular.learner import make_method
from agents.tabular.lessons import LESSONS, Walk
from agents.tabular.settings import ALGORITHMS, PLANNERS, Tuning
from agents.tabular.snippet import starting_snippet, with_snippet
from sim.grid.library import load_world
from sim.usercode.faults import RewardError

ANSWERS = json.loads(Path(__file__).with_name("tabular_answers.json").read_text())
LEARNERS = [name for name in ALGORITHMS if name not in PLANNERS]
TOLERANCES = {
    "cleaning_robot": 0.02,
    "cleaning_robot_stochastic": 0.02,
    "machine_replacement": 0.05,
}
DECAYING = {
    "alpha": 1,
    "alpha_schedule": "visits",
    "epsilon": 0.3,
    "lambda_": 0.5,
}
PATH = [((3, 1), "U"), ((2, 1), "U"), ((1, 1), "U"), ((0, 1), "R"), ((0, 2), "R"), ((0, 3), "R")]


def learner(algorithm, world="cleaning_robot", seed=0, **settings):
    return make_method(algorithm, Problem(load_world(world)), Tuning(**settings), seed)


def after_script(algorithm, script, pairs=PATH, **settings):
    world = load_world("grid_navigation")
    lab = Lab(world, [Contender(algorithm, Tuning(alpha=1, **settings))], script=script)
    lab.advance(rounds=len(script))
    return [lab.methods[0].q[world.states.index(x), world.actions.index(u)] for x, u in pairs]


@pytest.mark.parametrize(
    ("algorithm", "settings", "episodes", "expected"),
    [
        ("sarsa", {}, 1, [0, 0, 0, 0, 0, 10]),
        ("sarsa", {}, 2, [0, 0, 0, 0, 5, 10]),
        ("sarsa-lambda", {"lambda_": 0.7}, 1, [0.052521875, 0.1500625, 0.42875, 1.225, 3.5, 10]),
        ("q-lambda", {"lambda_": 0.7}, 1, [0, 0, 0, 1.225, 3.5, 10]),
        ("q-lambda", {"cut": "non-greedy"}, 1, [0.052521875, 0.1500625, 0.42875, 1.225, 3.5, 10]),
        ("q-replay", {"replays": 6, "replay_order": "forward"}, 1, [0, 0, 0, 0, 5, 10]),
        ("q-replay", {"replays": 5, "replay_order": "forward"}, 1, [0, 0, 0, 0, 5, 10]),
        ("q-replay", {"replays": 6}, 1, [0.3125, 0.625, 1.25, 2.5, 5, 10]),
        ("q-replay", {"replays": 5}, 1, [0, 0.625, 1.25, 2.5, 5, 10]),
    ],
)
def test_the_lectures_worked_examples(algorithm, settings, episodes, expected):
    script = [Walk((3, 1), "UUUrRR")] * episodes
    assert after_script(algorithm, script, **settings) == pytest.approx(expected, abs=1e-12)


def test_replay_joins_two_episodes_and_traces_do_not():
    script = [Walk((1, 1), "RRU"), Walk((2, 3), "URU")]
    pairs = [
        ((1, 1), "R"),
        ((1, 2), "R"),
        ((1, 3), "U"),
        ((2, 3), "U"),
        ((1, 3), "R"),
        ((1, 4), "U"),
    ]
    assert after_script("q-replay", script, pairs, replays=6) == [1.25, 2.5, 0, 2.5, 5, 10]
    assert after_script("q-lambda", script, pairs) == pytest.approx([0, 0, 0, 1.225, 3.5, 10])


def steered(robot, start, actions):
    robot.begin_episode(start)
    for action in actions:
        robot.steer(action)
    return robot


def test_monte_carlo_counts_every_visit():
    assert steered(learner("mc-optimistic"), 2, [1, 0, 1, 1, 1]).q[2, 1] == 0.78125


def test_monte_carlo_policy_iteration_starts_its_averages_afresh_and_the_optimistic_kind_does_not():
    for algorithm, expected in (("mc", 0.0625), ("mc-optimistic", (2.5 + 0.0625) / 2)):
        robot = steered(learner(algorithm, batch_episodes=1), 3, [1, 1])
        steered(robot, 3, [1, 0, 0, 0, 0])
        assert robot.q[3, 1] == expected
        assert robot.q[4, 1] == 5


def test_traces_are_replaced_not_added():
    robot = steered(learner("q-lambda", alpha=1, lambda_=1, cut="never"), 3, [0, 1, 0, 1, 1, 1])
    assert robot.q[3, 0] == 5 * 0.5**3 and robot.now["traces"] == 4


def test_the_live_traces_stay_few_and_clear_between_episodes():
    car = learner("sarsa-lambda", "racetrack_right", lambda_=0.5)
    car.advance(steps=900)
    assert 0 < car.now["traces"] == np.count_nonzero(car.tables.trace) <= 40
    car.advance(rounds=1)
    car.advance(steps=1)
    assert np.count_nonzero(car.tables.trace) == 1


@pytest.mark.parametrize("algorithm", ["sarsa", "q-learning", "q-replay"])
def test_a_step_limit_is_not_a_terminal_state(algorithm):
    robot = learner(algorithm, alpha=1, step_limit=1)
    robot.q[3] = 8
    steered(robot, 2, [1])
    assert robot.q[2, 1] == 4 and (robot.rounds, robot.now["capped"]) == (1, 1)


def test_sarsa_carries_out_the_action_that_it_learned_from():
    walker = learner("sarsa", "cliff_walking", epsilon=0.5)
    for _ in range(50):
        walker.advance(steps=1)
        promised = walker.now["next_action"]
        walker.advance(steps=1)
        assert walker.now["action"] == promised


def test_ties_break_at_random_and_exploring_draws_from_all_actions():
    walker = learner("q-learning", "dyna_maze", epsilon=0, step_limit=1)
    walker.advance(steps=8000)
    assert walker.tables.visits.reshape(-1, 4)[18] / 8000 == pytest.approx([0.25] * 4, abs=0.02)
    walker = learner("q-learning", "dyna_maze", epsilon=0.4, alpha=1e-9, step_limit=1)
    walker.q[18, 2] = 1
    walker.advance(steps=8000)
    assert walker.tables.visits.reshape(-1, 4)[18] / 8000 == pytest.approx(
        [0.1, 0.1, 0.7, 0.1], abs=0.02
    )


def test_the_schedules():
    robot = learner("q-learning", alpha=0.8, alpha_schedule="geometric", alpha_decay=0.5)
    assert [steered(robot, 4, [1]).now["alpha"] for _ in range(3)] == [0.8, 0.4, 0.2]
    robot = learner("q-learning", alpha=1, alpha_schedule="visits", alpha_power=1)
    assert [steered(robot, 4, [1]).now["alpha"] for _ in range(3)] == [1, 1 / 2, 1 / 3]

    def explorations(**schedule):
        walker, count = learner("q-learning", "dyna_maze", epsilon=1, step_limit=1, **schedule), 0
        for _ in range(3000):
            walker.advance(steps=1)
            count += int(walker.now["explored"])
        return count

    assert explorations(epsilon_schedule="geometric") == pytest.approx(100, abs=22)
    assert explorations(epsilon_schedule="visits", epsilon_power=0.5) == pytest.approx(108, abs=30)


@pytest.mark.parametrize("world", ["cleaning_robot_stochastic", "cliff_walking"])
@pytest.mark.parametrize(
    ("plain", "other", "settings"),
    [
        ("sarsa", "sarsa-lambda", {"lambda_": 0}),
        ("q-learning", "q-lambda", {"lambda_": 0}),
        ("q-learning", "q-replay", {"replays": 0, "replay_order": "random"}),
    ],
)
def test_no_traces_and_no_replays_are_the_one_step_methods(world, plain, other, settings):
    one, two = learner(plain, world), learner(other, world, **settings)
    for method in (one, two):
        method.advance(steps=5000)
    assert np.array_equal(one.q, two.q) and one.q.any()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_single_steps_and_full_speed_give_the_same_result(algorithm):
    slow, fast = (learner(algorithm, "russell_norvig_4x3", replay_order="random") for _ in range(2))
    curve = Curve(slow)
    for _ in range(600):
        curve.advance(steps=1)
    fast.advance(steps=600)
    assert np.array_equal(slow.q, fast.q) and slow.rounds == fast.rounds > 0


def seeds_that_pass(algorithm, world, is_right, steps, **settings):
    problem, passed = Problem(load_world(world)), 0
    for seed in range(20):
        method = make_method(algorithm, problem, Tuning(**settings), seed)
        method.advance(steps)
        passed += is_right(method)
    return passed


@pytest.mark.parametrize("world", TOLERANCES)
@pytest.mark.parametrize(
    "algorithm", ["q-learning", "q-lambda", "q-replay", "sarsa", "sarsa-lambda", "td"]
)
def test_the_td_learners_converge(algorithm, world):
    answers = ANSWERS[world]
    target = (
        answers["Q_star"] if algorithm[0] == "q" else answers["sarsa_fixed_point_epsilon_0_3"]["Q"]
    )
    errors = []

    def is_close(method):
        errors.append(np.abs(method.q - (method.exact if algorithm == "td" else target)).max())
        return errors[-1] <= TOLERANCES[world]

    power = 0.75 if world == "machine_replacement" else 0.95  # a higher γ needs a slower decay
    settings = DECAYING | {"starts": "exploring", "alpha_power": power}
    passed = seeds_that_pass(algorithm, world, is_close, 1_000_000, **settings)
    print(f"\n{algorithm} on {world}: {passed} of 20, worst {max(errors):.4f}")
    assert passed >= 19


@pytest.mark.parametrize("world", ["cleaning_robot", "cleaning_robot_stochastic"])
@pytest.mark.parametrize("algorithm", ["mc", "mc-optimistic"])
def test_monte_carlo_finds_the_robots_best_policy(algorithm, world):
    def is_best(method):
        policy = method.policy if algorithm == "mc" else method.q.argmax(axis=1)
        return policy[1:5].tolist() == [0, 1, 1, 1]

    passed = seeds_that_pass(algorithm, world, is_best, 200_000, epsilon=0.3, batch_episodes=2000)
    print(f"\n{algorithm} on {world}: {passed} of 20")
    assert passed >= 19


def lesson_result(title, episodes):
    [lesson] = [lesson for lesson in LESSONS if lesson.title == title]
    return compare(load_world(lesson.world), lesson.contenders, episodes, seeds=30)


def test_the_lessons_claims_hold():
    sarsa, q_learning = (
        lesson_result("SARSA and Q-learning on the cliff", 500).means[:, 50:].mean(axis=1)
    )
    assert sarsa[0] > q_learning[0] + 10 and sarsa[1] > q_learning[1]
    stuck, exploring = lesson_result("No exploration", 500).means[:, -1]
    assert stuck[3] < 0.8 < exploring[3]
    plain, replaying = lesson_result("Experience replay", 100).means[:, 5:, 2]
    assert (replaying < plain).all()


def test_a_comparison_has_the_means_and_bands_of_its_seeds():
    contenders = [Contender("sarsa", Tuning(epsilon=e)) for e in (0.1, 0.5)]
    result = compare(load_world("cleaning_robot"), contenders, rounds=7, seeds=4)
    errors = []
    for seed in range(4):
        robot = learner("sarsa", seed=seed, epsilon=0.5)
        robot.advance(rounds=7)
        errors.append(robot.accuracy().error)
    last = list(csv.DictReader(result.csv().decode().splitlines()))[-1]
    assert (last["learner"], last["episode"]) == ("sarsa epsilon=0.5", "7")
    assert float(last["error"]) == pytest.approx(np.mean(errors))
    assert float(last["error_margin"]) == pytest.approx(3.182446 * np.std(errors, ddof=1) / 2)


def test_a_snippet_replaces_the_rewards_and_is_called_once_for_each_transition():
    code = "def reward(x, u, y):\n    print(x, u, y)\n    return 8.0 * (y == 0) + u / 100"
    world, printed = with_snippet(load_world("cleaning_robot"), code)
    assert len(printed) == len(set(printed)) == 8
    assert Problem(world).optimal[0][2, 0] == pytest.approx(-0.01 + 0.5 * 7.99)


@pytest.mark.parametrize("name", ["cliff_walking", "machine_replacement", "Taxi"])
def test_the_starting_snippet_runs(name):
    world = load_world(name)
    assert set(with_snippet(world, starting_snippet(world))[0].mdp.reward) == {-1, 10}


@pytest.mark.parametrize(
    ("result", "cause"), [("1 / 0", "ZeroDivision"), ("None", "None"), ("1e300", "within")]
)
def test_a_snippets_fault_has_its_line_and_arguments(result, cause):
    code = f"def reward(x, u, y):\n    if y == (0, 3): return {result}\n    return 0"
    with pytest.raises(RewardError, match=f"reward.py, line 2: .*{cause}") as caught:
        with_snippet(load_world("grid_navigation"), code)
    assert caught.value.fault.params == {"state": (0, 2), "action": "R", "next_state": (0, 3)}
