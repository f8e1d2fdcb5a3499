import statistics

import numpy as np
import pytest

from agents.evaluation.tour_process import race
from agents.garage.check import inspect_model
from agents.garage.embedded_line import fitted
from agents.garage.model import new_model
from agents.rewards.line_block import origin_of, without_block
from agents.runs.new_run import create_run
from agents.runs.run import open_run
from sim.race.cars import CARS
from tracks.errors import InputError
from tracks.library import load_track

REWARD = "reward_function.py"


def playbook(track="Oval", model=None, **changes):
    model = model or new_model("playbook")
    return fitted(model, [load_track(track)], CARS["v5"], model.settings, **changes)


@pytest.fixture
def straight():
    """The reward's module, on a line along the x axis whose speed is 3 m/s."""
    module = {}
    exec(playbook().sources[REWARD], module)
    rows = [(0.15 * i, 0, 3, 0, 0.15 * i, 0.5, 0.15 * i, -0.5) for i in range(400)]
    module.update(LINES={False: rows}, LAP_STEPS=300, SPEED_RANGE=3, SCALE=1)
    usual = {"is_reversed": False, "steps": 2, "x": 3, "y": 0, "heading": 0, "speed": 3}
    usual |= {"steering_angle": 0, "progress": 1, "distance_from_center": 0, "track_width": 1}
    module["pay"] = lambda **changes: module["reward_function"](usual | changes)
    return module


def test_the_immediate_reward_follows_the_playbooks_formulas(straight):
    pay = straight["pay"]
    assert pay() == 25**2 + 10 * 10 * 5
    assert pay(steps=3) == 55**2 + 40 * 10 * 5  # unchanged steering, twice doubled
    assert pay(is_reversed=True, heading=180) == pay()
    s = 5 * np.exp(-0.5)
    assert pay(speed=3.5) == pytest.approx((20 + s) ** 2 + 100 * s)
    h = 10 * np.cos(np.radians(25)) ** 10
    assert pay(heading=25) == pytest.approx((15 + h) ** 2 + 50 * h)
    h, d = 10 * np.cos(np.arctan2(0.125, 0.75)) ** 4, 10 * np.exp(-0.5)
    assert pay(y=0.125) == pytest.approx((h + d + 5) ** 2 + h * d * 5)


@pytest.mark.parametrize(
    "harm",
    [
        {"heading": 31},
        {"distance_from_center": 0.51},
        {"speed": 1.5},
        {"heading": 15, "steering_angle": 10},
    ],
)
def test_an_unforgivable_step_earns_nothing_and_its_bonus_waits(straight, harm):
    assert straight["pay"](steps=40, progress=10, **harm) == 0.001
    assert straight["pay"](steps=41, progress=10.3, steering_angle=1) > 1.1 * 2000 * 30


def test_no_pace_breaks_deepracers_limit_and_it_needs_nothing_that_aws_bans(straight):
    assert straight["pay"](steps=6, progress=100) == 1e5
    verdict = inspect_model(playbook("Switchback"))
    assert verdict.errors == verdict.warnings == []


def test_another_track_changes_the_line_and_keeps_the_users_edits():
    text = playbook(width=0.8).sources[REWARD].replace("TURN = 0.2", "TURN = 0.3") + "# mine\n"
    edited = new_model().with_reward(text)
    assert playbook(model=edited) is edited
    moved = playbook("Bean", edited).sources[REWARD]
    assert without_block(moved) == without_block(text) and moved != text
    assert (origin_of(moved).track, origin_of(moved).width) == ("Bean", 0.8)


def test_a_run_gets_the_line_of_its_own_track_and_directions(make_run):
    run = make_run(model=playbook(), track="Bean", overrides={"alternate_driving_direction": True})
    exec(run.model.sources[REWARD], module := {})
    forward, backward = (np.array(module["LINES"][way]) for way in (False, True))
    assert forward[:, 3].sum() > 0 > backward[:, 3].sum()
    assert np.linalg.norm(np.diff(forward[:, :2], axis=0), axis=1) == pytest.approx(0.15, abs=0.01)
    assert np.linalg.norm(forward[0, :2] - load_track("Bean").centre[0]) < 0.4
    with pytest.raises(InputError, match="one track"):
        create_run(playbook(), [load_track("Oval"), load_track("Bean")])
    with pytest.raises(InputError, match="widen_to needs"):
        make_run(overrides={"widen_to": 0.9})


def test_a_broken_heading_is_reported_on_its_line():
    text = playbook().sources[REWARD].replace('"width": 0.6', '"width": 60')
    (fault,) = inspect_model(new_model().with_reward(text)).errors
    assert "width is 60" in fault.cause and "BEGIN RACING" in text.splitlines()[fault.line - 1]


@pytest.mark.soak
def test_it_learns_charts_its_components_and_widens_its_band(make_run, train):
    run = make_run(model=playbook(), overrides={"widen_to": 0.65})
    messages = train(run, steps=700_000)
    assert [message.width for message in messages["Widened"]] == [0.65]
    first, last = (messages["Metrics"][end].components for end in (0, -1))
    assert list(last)[:3] == ["heading", "distance", "speed"] and last["heading"] > first["heading"]
    run = open_run(run.folder)
    assert origin_of(run.model.sources[REWARD]).width == 0.65
    trials = race(run, run.tracks[0], CARS["v5"], run.record.settings, 3, 0).trials
    assert statistics.median(trial.off_track for trial in trials) == 0
