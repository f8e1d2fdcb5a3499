import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from tracks.band import as_points, band_of, shape_of
from tracks.corners import corners_of
from tracks.generator import generate
from tracks.k1999 import k1999
from tracks.library import load_track
from tracks.min_time import _SoftLap
from tracks.racing_line import Recipe, racing_line
from tracks.speeds import Limits, grip_speeds, playbook_speeds
from tracks.track import from_centre_line

CURVATURES = np.linspace(0, 4, 400)
CAR = Limits(2.0, 4.0, CURVATURES, np.minimum(np.sqrt(3 / (CURVATURES + 1e-9)), 4))
"""It holds 3 m/s² in a turn."""


def ring(radius, points=100):
    angles = np.r_[np.linspace(0, 2 * np.pi, points, endpoint=False), 0]
    centre = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return from_centre_line("ring", centre, 0.5, 0.5)


def bending(points):
    shape = shape_of(points[np.abs(points - np.roll(points, 1)) > 1e-9], closed=True)
    return (shape.curvature**2 * shape.lengths).sum(), np.abs(shape.curvature).max()


def assert_inside(line):
    track, width = line.track, line.recipe.width
    places = shapely.points(line.rows)
    left, right = (
        shapely.distance(places, shapely.LineString(e)) for e in (track.left, track.right)
    )
    off_centre = shapely.distance(places, shapely.LineString(track.centre))
    to_edges = [np.linalg.norm(edge - track.centre, axis=1) for edge in track.edges]
    assert off_centre.max() <= width * np.max(to_edges) + 0.005
    assert np.minimum(left, right).min() >= (1 - width) * np.min(to_edges) - 0.04


@settings(max_examples=12)
@given(st.integers(0, 999), st.floats(0, 1))
def test_a_line_stays_in_its_band_and_bends_less_than_the_road(seed, width):
    track = generate(seed)
    line, middle = (racing_line(track, CAR, Recipe(width=w)) for w in (width, 0))
    assert_inside(line)
    assert bending(line.points)[0] <= bending(middle.points)[0] * 1.001
    assert (line.rows[0] == line.rows[-1]).all()


def test_every_real_track_has_a_smooth_line_inside_its_band(real_data):
    for file in (real_data / "tracks").iterdir():
        for width in (0.6, 1):
            assert_inside(line := racing_line(load_track(file), CAR, Recipe(width=width)))
            assert np.abs(line.shape.curvature).max() < 2, file.name


@pytest.mark.parametrize("name", ["Canada_Training", "reInvent2019_track", "reinvent_base"])
def test_at_full_width_it_matches_the_published_lines(real_data, name):
    line = racing_line(load_track(real_data / "tracks" / f"{name}.npy"), CAR, Recipe(width=1))
    published = as_points(np.load(real_data / "lines" / f"{name}.npy"))
    assert line.length == pytest.approx(np.abs(np.diff(published)).sum(), rel=0.02)
    assert all(np.less_equal(bending(line.points), bending(published)))


def test_speeds_on_a_ring():
    grip, playbook = (
        racing_line(ring(3), CAR, Recipe(width=0, speeds=rule)) for rule in ("grip", "playbook")
    )
    assert grip.speeds == pytest.approx(3, rel=0.01)
    assert grip.lap_seconds == pytest.approx(2 * np.pi, rel=0.01)
    assert playbook.speeds == pytest.approx(1.5 * 3**0.5, rel=0.01)
    assert grip.clock(np.array([grip.track.length / 2])) == pytest.approx(np.pi, rel=0.01)


def test_speeds_before_and_after_one_corner():
    shape = shape_of(np.arange(200) * 0.15 + 0j, closed=False)
    shape.curvature[100] = 3
    grip = grip_speeds(shape, False, CAR)
    assert grip[[0, 10, 90, 100, 110, 199]] ** 2 == pytest.approx([0, 6, 13, 1, 7, 16], abs=0.01)
    slow = np.flatnonzero(playbook_speeds(shape, False, 4) < 4)
    assert slow.tolist() == [96, 97, 98, 99, 100]


def test_the_quickest_way_round_a_ring_is_its_inside():
    line = racing_line(ring(3), CAR, Recipe(width=0.8, method="min time"))
    assert np.abs(line.points) == pytest.approx(2.6, abs=0.01)


def test_min_time_beats_k1999_with_a_true_gradient():
    track = load_track("Bean")
    smooth, quick = (racing_line(track, CAR, Recipe(method=m)) for m in ("k1999", "min-time"))
    assert quick.lap_seconds < 0.995 * smooth.lap_seconds
    assert_inside(quick)

    shares = k1999(band := band_of(track, 0.6))
    lap, nudge = _SoftLap(band, shares, CAR), np.random.default_rng(0).normal(0, 1e-7, len(shares))
    change = (lap(shares + nudge)[0] - lap(shares - nudge)[0]) / 2
    assert lap(shares)[1] @ nudge == pytest.approx(change, rel=1e-3)


@pytest.mark.parametrize("method", ["k1999", "min-time"])
def test_an_open_road_is_driven_from_rest(method):
    straight = from_centre_line("strip", np.column_stack([np.arange(13.0), np.zeros(13)]), 0.5, 0.5)
    line = racing_line(straight, CAR, Recipe(method=method))
    assert (line.length, line.lap_seconds) == pytest.approx((12, 2 + 8 / 4), rel=0.005)
    assert corners_of(line) == []


def test_an_oval_has_two_left_corners():
    corners = corners_of(racing_line(load_track("Oval"), CAR))
    assert [corner.curvature > 0 for corner in corners] == [True, True]
