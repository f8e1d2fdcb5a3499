"""Rewards that misbehave, in the real trainer process."""

from contextlib import closing

import numpy as np
import psutil
import pytest

from agents.processes.guard import MAX_LINE_LENGTH, MAX_LINES, Output
from agents.processes.worker import usable_cores
from agents.runs.run import Budget, open_run
from agents.training.reward_crew import RewardCrew
from agents.training.starting import start_training
from sim.race.cars import CARS
from sim.race.fleet import Fleet
from sim.race.rules import Rules
from sim.usercode.faults import RewardError
from tracks.library import load_track


def after_a_while(*statements):
    """A reward that works for two iterations, and then runs these from line 7 on."""
    return (
        "import os, sys\ncalls = []\ndef reward_function(params):\n    calls.append(1)\n"
        "    if len(calls) < 70:\n        return params['speed']\n    " + "\n    ".join(statements)
    )


@pytest.mark.parametrize(
    ("statements", "lines", "cause"),
    [
        (["return float('nan')"], [7], "nan"),
        (["return None"], [7], "returned None"),
        (["sys.exit()"], [7], "SystemExit"),
        (["return input()"], [7], "EOFError"),
        (
            ["while True:", "  try: print(1 / 0)", "  except BaseException: pass"],
            [7, 8, 9],
            "endless",
        ),
    ],
)
def test_the_fault_is_reported_and_the_run_is_kept(make_run, train, statements, lines, cause):
    run = make_run(after_a_while(*statements))
    messages = train(run, steps=10**6)
    [error], [summary] = messages["RewardError"], messages["Summary"]
    assert error.fault.line in lines and cause in error.fault.cause
    assert error.fault.params["steps"] >= 2
    assert summary.stopped_because == open_run(run.folder).record.stopped_because == "reward error"
    assert run.checkpoint("last").tally.steps == summary.steps == 2 * 256 * 32


def test_a_reward_that_takes_its_process_down(make_run, train):
    [crash] = train(make_run(after_a_while("os.abort()")), steps=10**6)["RewardError"]
    assert (crash.fault.line, crash.fault.cause) == (7, "crashed.")
    [vanished] = train(make_run(after_a_while("os._exit(0)")), steps=10**6)["InputError"]
    assert "exit code 0" in str(vanished)


def test_a_flood_of_output_is_bounded_and_does_not_reach_the_channel(make_run, train):
    run = make_run(
        after_a_while("print('[b]\\x1b[2J' + 'x' * 900)", "os.write(1, b'!')", "return 1")
    )
    messages = train(run, steps=40_000)
    assert messages["Summary"][0].stopped_because == "steps"
    for lines in (message.lines for message in messages["Printed"]):
        assert len(lines) <= MAX_LINES and lines[-1].startswith("[b] [2Jx")
        assert len(lines[-1]) == MAX_LINE_LENGTH
    assert (run.folder / "printed.log").stat().st_size < 600_000


def test_output_waits_for_the_end_of_a_line():
    output = Output()
    print("speed", 2, file=output)
    print("half", end="", file=output)
    assert output.take_lines() == ["speed 2"]
    print(" done", file=output)
    assert output.take_lines() == ["half done"]


@pytest.mark.parametrize(
    "growth", ["while True: calls.append(b'x' * 10**7)", "calls.append(b'x' * 10**5)"]
)
def test_a_reward_that_eats_memory(make_run, train, monkeypatch, growth):
    monkeypatch.setenv("HAIRPIN_REWARD_GB", "0.3")
    run = make_run(after_a_while(growth, "return 1"))
    messages = train(run, steps=10**7)
    [error], [summary] = messages["RewardError"], messages["Summary"]
    assert error.fault.line and "over 0.3 GB" in error.fault.cause
    assert run.checkpoint("last").tally.steps == summary.steps >= 2 * 256 * 32


@pytest.mark.parametrize("result", ["1e300", "-1e300 * params['is_offtrack']", "7", "0", "True"])
def test_odd_results_train_to_finite_weights(make_run, train_here, result):
    run = train_here(make_run(f"def reward_function(params):\n    return {result}"), 30_000)
    assert all(np.isfinite(w).all() for w in run.checkpoint("last").learner.weights.values())
    assert run.metrics()[-1].steps >= 30_000


def test_a_reward_that_wrecks_its_params_learns_as_if_it_had_not(make_run, train_here):
    head = "def reward_function(params):\n    pay = params['speed'] + params['waypoints'][3][0]\n"
    wrecking = "    params['waypoints'].reverse()\n    params.clear()\n"
    runs = [make_run(f"{head}{middle}    return pay") for middle in ("", wrecking)]
    tidy, wrecked = (train_here(run, 16_000).checkpoint("last").learner.weights for run in runs)
    np.testing.assert_equal(tidy, wrecked)


SLOW = """import math, random
calls = []
def reward_function(params):
    calls.append(sum(math.sin(n) for n in range(400)))
    params["components"] = {"calls": len(calls)}
    if len(calls) == 20:
        print("at", params["x"])
    return random.random() + params["track_length"] + params["objects_distance"][0]
"""


@pytest.mark.skipif(usable_cores() < 2, reason="needs two cores")
@pytest.mark.parametrize(
    ("track", "steps"), [("Oval", 4000), pytest.param("generated", 110_000, marks=pytest.mark.soak)]
)
def test_a_slow_reward_is_shared_among_cores_with_the_same_result(
    make_run, train_here, track, steps
):
    options = {"track": track, "overrides": {"race_type": "HEAD_TO_BOT", "fleet_size": 32}}
    shared, alone = (make_run(SLOW, **options) for _ in range(2))
    with start_training(shared, Budget(steps=steps)) as job:
        counts = {len(psutil.Process().children(recursive=True)) for _ in job}
    assert max(counts) >= 3
    train_here(alone, steps)
    np.testing.assert_equal(*(run.checkpoint("last").learner.weights for run in (shared, alone)))
    assert shared.metrics()[-1].components == pytest.approx(alone.metrics()[-1].components)
    printed = [(run.folder / "printed.log").read_text().splitlines() for run in (shared, alone)]
    assert sorted(printed[0]) == sorted(printed[1]) and len(printed[0]) == 32


@pytest.mark.parametrize(("deed", "cause"), [("1 / 0", "ZeroDivision"), ("os.abort()", "crashed")])
def test_a_fault_in_a_helper_is_reported_with_its_line(deed, cause):
    reward = (
        "import os, sys\ndef reward_function(params):\n"
        f"    return {deed} if 'reward_crew' in sys.argv[-1] else 1"
    )
    fleet = Fleet([load_track("Oval")], CARS["v5"], Rules(), 4)
    crew = RewardCrew({}, fleet, seed=0)
    crew.hire(2)
    with closing(crew), pytest.raises(RewardError, match=f"line 3.*{cause}"):
        crew.load({"reward_function.py": reward}, lambda copies: None)
        for _ in range(2):
            fleet.step(np.ones((4, 2)))
            crew.rewards()


@pytest.mark.parametrize(
    ("start", "draw", "is_shared"),
    [
        ("import random, numpy", "random.random()", True),
        ("import numpy as np", "np.random.rand()", False),
        ("from numpy import random", "random.random()", False),
        ("from numpy.random import rand", "rand()", False),
        ("from scipy.stats import norm", "norm.rvs()", False),
    ],
)
def test_a_reward_that_draws_from_numpy_stays_in_one_process(monkeypatch, start, draw, is_shared):
    monkeypatch.setattr(RewardCrew, "_seconds_for_a_call", lambda *_: 1.0)
    sources = {"reward_function.py": f"{start}\ndef reward_function(params):\n    return {draw}"}
    crew = RewardCrew(sources, Fleet([load_track("Oval")], CARS["v5"], Rules(), 64), seed=0)
    assert crew.processes_worth_having(4, print) == (4 if is_shared else 1)
