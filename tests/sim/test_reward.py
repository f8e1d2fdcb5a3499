import ast
import json
import logging
from dataclasses import replace

import numpy as np
import pytest

from sim.race.cars import CARS
from sim.race.fleet import Fleet
from sim.race.params import ParamsBuilder
from sim.race.reference import REFERENCE
from sim.race.reward import RewardHost
from sim.race.rules import Rules, Traffic
from sim.usercode.faults import RewardError
from sim.usercode.source import keys_read
from tracks.library import load_track


@pytest.fixture
def rewards(straight):
    def rewards(code, steps=4, cars=2, seed=0, **other_files):
        """Indexed [step, car]."""
        fleet = Fleet([straight], CARS["v5"], Rules(), cars)
        sources = {"reward_function.py": code} | {f"{k}.py": v for k, v in other_files.items()}
        host, earned = RewardHost(sources, fleet, seed), []
        host.load()
        for _ in range(steps):
            fleet.step(np.full((cars, 2), (0, 1.5)))
            earned.append(host.rewards())
        return np.array(earned)

    return rewards


def params_at(put, track, pose, **rules):
    fleet = Fleet([track], CARS["v5"], Rules(**rules), size=1)
    put(fleet, *pose)
    fleet.step(np.array([[-45.0, 3.3]]))
    return dict(ParamsBuilder(fleet)())[0]


def test_every_key_of_params(straight, put):
    params = params_at(put, straight, (2.36, -0.45, 0))
    assert list(params) == list(REFERENCE)
    assert 0.04 < params.pop("sim_time") < 0.09
    assert json.loads(json.dumps(params))["waypoints"][3] == [3, 0]
    assert params.pop("waypoints") == [(float(x), 0.0) for x in range(41)]
    expected = {
        **{"x": 2.5, "y": -0.45, "heading": 0.0, "speed": 3.3, "steering_angle": -45.0},
        **{"steps": 2.0, "progress": 6.25, "projection_distance": 2.5, "track_length": 40.0},
        **{"distance_from_center": 0.45, "track_width": 1.0, "closest_waypoints": [2, 3]},
        **dict.fromkeys(("is_left_of_center", "all_wheels_on_track", "is_offtrack"), False),
        **dict.fromkeys(("is_reversed", "is_crashed", "object_in_camera"), False),
        **{key: [] for key in REFERENCE if key.startswith("objects_")},
        "closest_objects": [0, 0],
    }
    assert params == {key: pytest.approx(value) for key, value in expected.items()}
    assert all(type(params[key]) is type(value) for key, value in expected.items())


def test_in_reverse_the_waypoints_and_sides_are_reversed(straight, put):
    params = params_at(put, straight, (37.64, -0.2, np.pi), reverse_direction=True)
    assert params["waypoints"][0] == (40, 0) and params["closest_waypoints"] == [2, 3]
    assert params["is_reversed"] and params["is_left_of_center"]
    assert params["projection_distance"] == pytest.approx(2.5)


def test_a_repeated_waypoint_shifts_the_later_numbers(straight, put):
    lines = {
        k: np.insert(v := getattr(straight, k), 1, v[1], 0) for k in ("centre", "left", "right")
    }
    assert params_at(put, replace(straight, **lines), (1.36, 0, 0))["closest_waypoints"] == [2, 3]


def test_the_first_call_is_at_step_two(rewards):
    code = "def reward_function(params): return params['steps']"
    assert rewards(code)[:, 0].tolist() == [0, 2, 3, 4]


def test_each_car_has_its_own_copy_of_the_module_and_of_its_neighbours(rewards):
    code = """
import helper
class Memory:
    calls = 0
def reward_function(params):
    Memory.calls += 1
    helper.seen.append(1)
    return Memory.calls + 10 * len(helper.seen)
"""
    assert rewards(code, helper="seen = []")[-1].tolist() == [33, 33]


def test_changes_to_params_last_for_one_call(rewards):
    code = """
def reward_function(params):
    found = params["waypoints"][0][0] + len(params["waypoints"]) + len(params["objects_speed"])
    params["waypoints"].reverse()
    params["waypoints"] += [(0, 0)]
    params["objects_speed"].append(1)
    params.clear()
    return found
"""
    assert (rewards(code)[1:] == 41).all()


@pytest.mark.parametrize(
    ("imports", "now"),
    [
        ("import time", "time.time()"),
        ("from time import perf_counter, sleep; sleep(999)", "perf_counter()"),
        ("from datetime import datetime", "datetime.now().timestamp()"),
    ],
)
def test_a_rewards_clock_is_its_cars(rewards, imports, now):
    code = f"""
{imports}
start = {now}
def reward_function(params):
    assert {now} < {now}
    return {now} - start - params["sim_time"]
"""
    assert np.abs(rewards(code, steps=30)).max() < 1e-3


@pytest.mark.parametrize("module", ["random", "numpy.random"])
def test_a_rewards_randomness_is_seeded(rewards, module):
    code = f"import {module}\ndef reward_function(params): return {module}.random()"
    first = rewards(code)
    assert np.array_equal(first, rewards(code)) and first[1, 0] != first[1, 1]
    assert not np.array_equal(first, rewards(code, seed=1))


def test_dataclasses_and_loggers_work_as_in_a_module_imported_once(rewards):
    code = """
from __future__ import annotations
import dataclasses, logging
logging.getLogger("racer").addHandler(logging.NullHandler())
@dataclasses.dataclass
class Prize:
    size: float = 2.0
def reward_function(params):
    return Prize().size
if __name__ == "__main__":
    raise SystemExit
"""
    assert rewards(code, cars=5)[-1].tolist() == [2] * 5
    assert len(logging.getLogger("racer").handlers) == 1


@pytest.mark.parametrize("result", ["True", "1", "numpy.float32(1)", "'1'"])
def test_a_result_passes_through_float(rewards, result):
    assert rewards(f"import numpy\ndef reward_function(params): return {result}")[-1, 0] == 1


@pytest.mark.parametrize(
    ("statement", "line", "cause"),
    [
        ("return 1 / 0", 5, "ZeroDivisionError"),
        ("return params['sped']", 5, "Did you mean speed"),
        ("return float('nan')", 5, "returned nan"),
        ("return 10**400", 5, "finite number"),
        ("return [1]", 5, "returned [1]"),
        ("return", 5, "returned None"),
        ("reward = 1", 5, "returned None"),
        ("raise SystemExit(3)", 5, "SystemExit"),
        ("return __import__('json').loads('{')", 5, "JSONDecodeError"),
    ],
)
def test_a_fault_has_its_line_its_step_and_untouched_params(rewards, statement, line, cause):
    code = f"""def reward_function(params):
    if params["steps"] < 3:
        return 1.0
    params["speed"] = -1
    {statement}
"""
    with pytest.raises(RewardError) as caught:
        rewards(code)
    fault = caught.value.fault
    assert (fault.line, fault.code) == (line, statement) and cause in fault.cause
    assert (fault.params["steps"], fault.params["speed"]) == (3, 1.5)
    assert "line 5, at step 3" in str(caught.value) and "speed=1.5" in str(caught.value)


@pytest.mark.parametrize(
    ("code", "line", "cause"),
    [
        ("x = 1\ndef reward_function(params)\n    return 1", 2, "SyntaxError"),
        ("x = 1\nreturn x", 2, "outside function"),
        ("\n\nimport no_such_package", 3, "ModuleNotFoundError"),
        ("def reward(params): return 1", None, "def reward_function"),
        ("\ndef reward_function(on_track, x, y): return 1", 2, "other arguments"),
    ],
)
def test_a_file_that_cannot_load(rewards, code, line, cause):
    with pytest.raises(RewardError, match=cause) as caught:
        rewards(code)
    assert caught.value.fault.line == line


@pytest.mark.parametrize("first", ["", "self, "])
def test_the_positional_signature_of_2018(straight, put, first):
    code = f"""
def reward_function({first}on_track, x, y, distance_from_center, car_orientation, progress, steps,
                    throttle, steering, track_width, waypoints, closest_waypoints):
    assert (on_track, steps, closest_waypoints, waypoints[3]) == (True, 2, 3, (3, 0))
    given = x, y, distance_from_center, car_orientation, progress, throttle, steering, track_width
    assert [round(v, 2) for v in given] == [2.74, 0.21, 0.21, 0.1, 6.85, 3, -0.52, 1]
    return 7"""
    fleet = Fleet([straight], CARS["v5"], Rules(), size=1)
    host = RewardHost({"reward_function.py": code}, fleet, seed=0)
    host.load()
    put(fleet, 2.6, 0.2, 0.1)
    fleet.step(np.array([[-30.0, 3]]))
    assert host.rewards() == [7]


@pytest.mark.parametrize(
    ("source", "keys"),
    [
        ("def reward_function(p): return p['x'] + [p['y'] for _ in 'a'][0]", {"x", "y"}),
        ("def reward_function(p): return 1", set()),
        ("def reward_function(p): return helper(p)", None),
        ("def reward_function(p): return p.get('x', 0) + p['y']", {"x", "y"}),
        ("def reward_function(p): return p.get(KEY)", None),
        ("def reward_function(p): return p.get('x', p)", None),
        ("def reward_function(p): return p[KEY]", None),
        ("def reward_function(p): return f'{p}' and p['x']", None),
        ("def reward_function(p): return eval('p')['x']", None),
        ("@logged\ndef reward_function(p): return p['x']", None),
        ("def reward_function(p): return p['x']\nreward_function = logged(reward_function)", None),
        ("def reward_function(p): return p['x']\nfrom other import *", None),
        ("def reward_function(on_track, x): return x", None),
    ],
)
def test_params_are_narrowed_only_where_no_reward_could_tell(source, keys):
    assert keys_read(ast.parse(source), "reward_function") == keys


@pytest.mark.parametrize("objects", [0, 2])
def test_each_key_is_the_same_alone_as_among_all(objects):
    fleet = Fleet([load_track("Oval")], CARS["v5"], Rules(traffic=Traffic(objects)), 2)
    for _ in range(3):
        fleet.step(np.ones((2, 2)))
    whole = dict(ParamsBuilder(fleet)())[1]
    assert list(whole) == list(REFERENCE) and None not in whole.values()
    assert all(dict(ParamsBuilder(fleet, {key})())[1] == {key: whole[key]} for key in REFERENCE)
