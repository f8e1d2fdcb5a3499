import pytest

from agents.garage.actions import Action
from agents.garage.check import add_result, inspect_model, start_trial_drive
from agents.garage.model import new_model
from agents.rewards import TEMPLATES
from tracks.library import load_track


def check(model):
    verdict = inspect_model(model)
    with start_trial_drive(model, load_track("Oval")) as job:
        for message in job:
            add_result(verdict, message)
    return verdict


def returning(expression):
    return new_model().with_reward(f"def reward_function(params):\n    return {expression}")


@pytest.mark.parametrize("template", TEMPLATES)
def test_the_templates_are_sound(template):
    verdict = check(new_model(template))
    assert not verdict.errors and not verdict.warnings


@pytest.mark.parametrize(
    ("code", "warning"),
    [
        ("import time", "refuses to import time"),
        ("from pandas.io import api", "refuses to import pandas"),
        ("open('x')", "calls open()"),
        ("params['steps'] == 1", "never true"),
        ("0 == params.get('steps')", "never true"),
        ("steps < 2", "never true"),
        ("def reward_function(a, b, c, d, e, f, g, h, i, j, k, l): pass", "2018"),
        ("steps <= 2", None),
        ("params['steps'] % 100 == 0", None),
        ("from shapely.geometry import Point", None),
    ],
)
def test_pitfalls_are_found_on_their_line(code, warning):
    found = inspect_model(new_model().with_reward(f"\n{code}")).warnings
    assert [(fault.line, warning in fault.cause) for fault in found] == [(2, True)] * bool(warning)


def test_what_training_will_not_obey_is_named():
    actions = [Action(steering_angle=45, speed=2), Action(steering_angle=0, speed=2)]
    settings = {"learning_rate": 0.1, "num_epochs": 1}
    model = new_model(sensor="camera").with_metadata(action_space=actions).with_settings(settings)
    text = "\n".join(map(str, inspect_model(model).warnings))
    for phrase in (
        "Did you mean lr",
        "0 (45° at 2 m/s)",
        "3 to 10",
    ):
        assert phrase in text


@pytest.mark.parametrize("when", ["params['progress'] == 100", "params['is_offtrack']"])
def test_the_trial_reaches_both_ends_of_an_episode(when):
    [error] = check(returning(f"1 / 0 if {when} else 1.0")).errors
    assert error.line == 2 and "ZeroDivisionError" in error.cause


def test_the_trial_reaches_a_crash_and_a_lap_among_boxes():
    boxes = {"race_type": "object avoidance"}
    for when in ("params['is_crashed']", "params['progress'] == 100"):
        assert check(returning(f"1 / 0 if {when} else 1.0").with_settings(boxes)).errors


def test_a_reward_that_deepracer_would_abort_is_only_a_warning():
    verdict = check(returning("{1.3: 1e6}.get(params['speed'], 1)"))
    assert not verdict.errors and "1e+06" in verdict.warnings[0].cause
