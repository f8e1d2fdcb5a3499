import cmath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim.race.cars import LENGTH, WIDTH
from sim.race.contact import GYRATION_RADIUS, RESTITUTION, collide, overlap
from sim.race.state import CAR_STATE

FIELDS = ("centre_x", "centre_y", "yaw", "velocity")


def cars(*rows):
    made = np.zeros(len(rows), CAR_STATE)
    for name, column in zip(FIELDS, zip(*rows, strict=True), strict=True):
        made[name] = column
    return made


def momentum_and_energy(pair):
    velocities = (pair["velocity"] + 1j * pair["slide"]) * np.exp(1j * pair["yaw"])
    spin = GYRATION_RADIUS * pair["yaw_rate"]
    return velocities.sum(), (np.abs(velocities) ** 2 + spin**2).sum()


def test_a_shunt_shares_the_speed_and_parts_the_cars():
    pair = cars((0, 0, 0, 3), (LENGTH - 0.05, 0, 0, 1))
    assert collide(*pair, 1 / 15)
    assert pair["velocity"] == pytest.approx([2 - RESTITUTION, 2 + RESTITUTION])
    assert np.diff(pair["centre_x"]) == pytest.approx(LENGTH) and not pair["yaw_rate"].any()


def test_cars_side_by_side_pass_untouched():
    pair = cars((0, 0, 0, 3), (0, WIDTH + 0.01, 0, 1))
    assert not overlap(*pair) and not collide(*pair, 1 / 15)


def test_a_car_cannot_jump_through_another_within_a_step():
    pair = cars((0.4, 0, 0, 12), (0, 0, np.pi / 2, 0))
    assert not overlap(*pair) and collide(*pair, 1 / 15)
    assert pair["centre_x"][0] < pair["centre_x"][1]


@given(st.complex_numbers(max_magnitude=0.4), st.floats(-3, 3), st.floats(0, 4), st.floats(0, 4))
def test_a_blow_keeps_momentum_and_adds_no_energy(place, yaw, one_speed, other_speed):
    pair = cars((0, 0, 0, one_speed), (place.real, place.imag, yaw, other_speed))
    momentum, energy = momentum_and_energy(pair)
    collide(*pair, 1 / 15)
    assert cmath.isclose(momentum_and_energy(pair)[0], momentum, abs_tol=1e-9)
    assert momentum_and_energy(pair)[1] <= energy + 1e-9
