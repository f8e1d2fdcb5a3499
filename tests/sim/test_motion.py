import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim.race.cars import BOUNDS, CARS, WHEELBASE
from sim.race.motion import move
from sim.race.rules import STEP_SECONDS
from sim.race.state import CAR_STATE

V5 = CARS["v5"]._replace(steering_trim=0.0)


def held(model, steering, speed, steps=200, car=None):
    car = np.zeros(1, CAR_STATE)[0] if car is None else car
    for _ in range(steps):
        move(car, model, steering, speed, STEP_SECONDS)
    return car


def radius(model, steering, speed):
    car = held(model, steering, speed, steps=30, car=held(model, 0.0, speed))
    return math.hypot(car["velocity"], car["slide"]) / car["yaw_rate"]


def test_on_a_straight_it_settles_at_its_wheels_speed():
    car = held(V5, 0.0, 3.0)
    assert car["velocity"] == pytest.approx(3 * (V5.speed_gain - 3 * V5.speed_fade))
    assert car["centre_y"] == car["yaw"] == 0


def test_it_speeds_up_and_brakes_at_the_tyres_limit():
    limit = (V5.front_traction + V5.rear_traction) / 2 * STEP_SECONDS
    car = held(V5, 0.0, 4.0, steps=2)
    before = float(car["velocity"])
    assert held(V5, 0.0, 4.0, 1, car)["velocity"] - before == pytest.approx(limit, rel=0.01)
    before = float(held(V5, 0.0, 0.5, 1, held(V5, 0.0, 4.0))["velocity"])
    after = held(V5, 0.0, 0.5, 2, held(V5, 0.0, 4.0))["velocity"]
    assert before - after == pytest.approx(limit, rel=0.01)


@pytest.mark.parametrize("name", CARS)
def test_at_full_lock_it_understeers_more_the_faster_it_goes(name):
    radii = [radius(CARS[name], 30.0, speed) for speed in (0.5, 1.5, 2.5)]
    assert WHEELBASE / math.tan(math.radians(30)) < radii[0] < radii[1] < radii[2]


def test_left_mirrors_right():
    left, right = (held(V5, side * 20.0, 2.0, steps=20) for side in (1, -1))
    for field in ("centre_y", "yaw", "slide"):
        assert left[field] == pytest.approx(-right[field])


def test_commands_are_clipped_at_the_wheels():
    assert held(V5, 0.0, 11.0)["velocity"] == held(V5, 0.0, 4.0)["velocity"]
    assert held(CARS["v4"], 0.0, 11.0)["velocity"] > 4.5
    assert held(V5, 0.0, 0.0)["velocity"] == held(V5, 0.0, 0.1)["velocity"] > 0.1
    assert held(V5, 90.0, 0.5)["yaw_rate"] == held(V5, 30.0, 0.5)["yaw_rate"]


@given(st.fixed_dictionaries({name: st.floats(*span) for name, span in BOUNDS.items()}))
def test_no_car_that_a_fit_may_give_blows_up(values):
    model, car = V5._replace(**values), np.zeros(1, CAR_STATE)[0]
    for order in np.random.default_rng(0).uniform([-40, 0, 0.04], [40, 5, 0.09], (300, 3)):
        move(car, model, *order)
    assert math.hypot(car["velocity"], car["slide"]) < 2 + 4 * model.speed_gain
