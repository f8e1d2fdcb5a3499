import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tracks.generator import generate
from tracks.layout import rounded_circuit
from tracks.library import own_circuits
from tracks.track import from_centre_line


def assert_sound(track):
    left, right = shapely.LinearRing(track.left), shapely.LinearRing(track.right)
    assert track.closed
    assert left.is_simple and right.is_simple
    assert left.distance(right) == pytest.approx(track.width, rel=0.1)  # less at coarse waypoints


def test_a_rounded_square_has_the_length_of_its_straights_and_one_circle():
    square = np.array([[10.0, 0], [10, 10], [0, 10], [0, 0]])
    track = rounded_circuit("square", square, np.full(4, 2.0), width=1.0)
    assert track.length == pytest.approx(4 * 6 + 2 * np.pi * 2, abs=0.01)
    assert track.centre[0] == pytest.approx([5, 0])
    assert track.left[0] == pytest.approx([5, 0.5])
    assert track.direction == "anticlockwise"
    assert track.reversed().direction == "clockwise"
    assert track.curvature(np.array([0, 3 + np.pi / 2])) == pytest.approx([0, 0.5], abs=0.01)


@pytest.mark.parametrize("name", own_circuits())
def test_our_circuits_never_touch_themselves(name):
    assert_sound(own_circuits()[name])


def test_our_circuits_run_from_an_easy_oval_to_sixty_hard_metres():
    first, *between, last = own_circuits().values()
    assert len(between) == 6
    assert (first.difficulty, last.difficulty) == ("easy", "hard")
    assert round(last.length) == 60


@given(st.integers(0, 10**9))
def test_generated_circuits_never_touch_themselves(seed):
    assert_sound(generate(seed))


def test_generated_circuits_vary_as_real_ones_do():
    tracks = [generate(seed) for seed in range(80)]
    widths, lengths = np.array([(track.width, track.length) for track in tracks]).T
    tightest = [1 / np.abs(t.curvature(t.stations, 0.35)).max() for t in tracks]
    assert widths.min() < 0.66 and widths.max() > 1.3 and lengths.min() < 20 < 70 < lengths.max()
    assert min(tightest) < 0.5 and max(tightest) > 1
    assert 25 < sum(track.direction == "clockwise" for track in tracks) < 55


def test_a_seed_gives_one_circuit():
    assert np.array_equal(generate(7).centre, generate(7).centre)
    assert generate(7).length != generate(8).length


def test_a_border_makes_no_loop_inside_a_corner_tighter_than_the_road_is_wide():
    square = np.array([[10.0, 0], [10, 10], [0, 10], [0, 0]])
    centre = rounded_circuit("square", square, np.full(4, 0.3), width=0.2).centre
    track = from_centre_line("wide", centre, 1.1, 1.1)
    clearance = shapely.distance(shapely.points(track.left), shapely.LinearRing(centre))
    assert clearance.min() > 1.0
