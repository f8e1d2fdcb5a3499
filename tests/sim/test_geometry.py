import csv
from itertools import groupby

import numpy as np
import pytest
import shapely
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sim.race.cars import CARS, NOSE, WHEEL_TRACK, WHEELBASE
from sim.race.fleet import Fleet
from sim.race.pilot import follow_centre_line
from sim.race.rules import Rules, Status
from sim.race.sensors import RAY_ANGLES, RAY_RANGE, ray_metres
from tracks.generator import generate
from tracks.layout import rounded_circuit
from tracks.library import load_track, own_circuits


def compare_with_shapely(put, track, share, across, yaw):
    """Which measures of one pose differ from those of an independent library."""
    station = np.array([share * track.length])
    left, right = (track.sample(line, station)[0] for line in track.edges)
    centre = right + across * (left - right)
    fleet = Fleet([track], CARS["v5"], Rules(start_offset=share), size=1)
    report = put(fleet, *centre, yaw)

    ahead, side = np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]])
    nose, line = shapely.Point(centre + NOSE * ahead), shapely.LineString(track.centre)
    road = shapely.Polygon(track.left).symmetric_difference(shapely.Polygon(track.right))
    offsets = [
        a * WHEELBASE * ahead + b * WHEEL_TRACK * side for a in (-0.5, 0.5) for b in (-0.5, 0.5)
    ]
    wheels = shapely.contains_xy(road, centre + np.array(offsets))
    middle = line.interpolate(line.project(nose))
    edges = [shapely.LineString(border) for border in (track.left, track.right)]
    near_left, near_right = (edge.interpolate(edge.project(middle)) for edge in edges)
    agrees = {
        "offset": abs(report["distance_from_center"] - line.distance(nose)) < 1e-3,
        "width": abs(report["track_width"] - near_left.distance(near_right)) < 0.02,
        "wheels": report["all_wheels_on_track"] == wheels.all(),
        "offtrack": report["is_offtrack"] == (not wheels.any()),
    }
    if road.contains(shapely.Point(centre)) and 0.02 < across < 0.98:
        angles = yaw + RAY_ANGLES
        tips = centre + RAY_RANGE * np.column_stack([np.cos(angles), np.sin(angles)])
        hits = [shapely.LineString([centre, tip]).intersection(road.boundary) for tip in tips]
        true = np.nan_to_num(shapely.distance(hits, shapely.Point(centre)), nan=RAY_RANGE)
        # A ray that grazes a border may pass its simplified form.
        agrees["rays"] = (
            np.abs(ray_metres(fleet.observations.readings[0]) - true) > 0.05
        ).sum() <= 1
    return [name for name, same in agrees.items() if not same]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 30), st.floats(0.001, 0.999), st.floats(-0.08, 1.08), st.floats(-3.1, 3.1))
def test_measures_and_rays_agree_with_shapely(put, seed, share, across, yaw):
    assert not compare_with_shapely(put, generate(seed), share, across + 1e-4, yaw)


@pytest.mark.parametrize("name", ["AWS_track", "Tokyo_Training_track", "hamption_pro", "Albert"])
def test_they_agree_on_skewed_and_sparse_real_tracks(real_data, put, name):
    track = load_track(real_data / "tracks" / f"{name}.npy")
    poses = np.random.default_rng(0).uniform([0, -0.08, -3], [1, 1.08, 3], (300, 3))
    differing = [found for pose in poses if (found := compare_with_shapely(put, track, *pose))]
    assert len(differing) <= 3, differing


def test_rays_on_a_straight_and_past_its_edge(straight, put):
    fleet = Fleet([straight], CARS["v5"], Rules(), size=1)
    put(fleet, 5, 0.2, 0)
    right, *_, ahead = ray_metres(fleet.observations.readings[0])[:8]
    assert (right, ahead) == pytest.approx((0.7, RAY_RANGE), abs=1e-4)
    assert ray_metres(fleet.observations.readings[0])[-3] == pytest.approx(0.3 * 2**0.5, abs=1e-4)
    put(fleet, 5, 0.55, 0)
    assert ray_metres(fleet.observations.readings[0])[-1] == pytest.approx(-0.05, abs=0.01)


def test_progress_does_not_jump_to_a_stretch_that_touches_this_one(put):
    corners = np.array([[10.0, 0], [10, 1], [0, 1], [0, 0]])
    paperclip = rounded_circuit("paperclip", corners, np.full(4, 0.5), width=0.98)
    fleet = Fleet([paperclip], CARS["v5"], Rules(), size=1)
    for y in np.linspace(0, 0.9, 10):
        report = put(fleet, 6, y, 0)
        assert report["projection_distance"] == pytest.approx(1 + NOSE)
    assert report["is_offtrack"]


def assert_drivable_both_ways(tracks):
    fleet = Fleet(tracks, CARS["v5"], Rules(alternate_direction=True), size=2 * len(tracks))
    fleet.cars["track"] = np.arange(len(fleet)) // 2
    fleet.reset(seed=0)
    assert sorted(fleet.cars["route"]) == list(range(len(fleet)))
    while not fleet.cars["done"].all():
        fleet.step(follow_centre_line(fleet, speed=0.9))
        assert np.abs(fleet.cars["station"] - fleet.cars["previous_station"]).max() < 0.25
    assert (fleet.cars["status"] == Status.LAP_COMPLETE).all()


def test_our_circuits_can_be_driven_both_ways():
    assert_drivable_both_ways([*own_circuits().values(), *map(generate, range(8))])


def test_every_real_track_can_be_driven_both_ways(real_data):
    assert_drivable_both_ways([load_track(file) for file in (real_data / "tracks").iterdir()])


def replay(put, track, rows):
    """For each recorded step: do progress, closest waypoint, wheels and off-track agree?"""
    line = shapely.LineString(track.centre)
    for _, episode in groupby(rows, key=lambda row: row["episode"]):
        fleet = None
        for row in episode:
            nose, yaw = np.array([float(row["X"]), float(row["Y"])]), np.radians(float(row["yaw"]))
            if fleet is None:  # logs do not record the start, which is a whole percent of the lap
                start = 100 * line.project(shapely.Point(nose), normalized=True) - float(
                    row["progress"]
                )
                fleet = Fleet([track], CARS["v5"], Rules(start_offset=round(start) / 100), size=1)
            report = put(fleet, *(nose - NOSE * np.array([np.cos(yaw), np.sin(yaw)])), yaw)
            pair = [report["waypoint_behind"], report["waypoint_ahead"]]
            closest = pair[np.linalg.norm(track.centre[pair] - nose, axis=1).argmin()]
            yield (
                abs(report["progress"] - float(row["progress"])) <= 0.01,
                closest == int(row["closest_waypoint"]),
                report["all_wheels_on_track"] == (row["all_wheels_on_track"] == "True"),
                report["is_offtrack"] == (row["episode_status"] == "off_track"),
            )


@pytest.mark.parametrize(
    "trace",
    [
        *("v4-red_star_pro", "v4-reinvent_base", "v5-FS_June2020-a", "v5-FS_June2020-b"),
        *("v5-reinvent_base", "v6-reInvent2019_wide_cw"),
    ],
)
def test_geometry_agrees_with_the_real_simulators_logs(real_data, put, trace):
    track = load_track(real_data / "tracks" / f"{trace.split('-')[1]}.npy")
    rows = list(csv.DictReader((real_data / "traces" / f"{trace}.csv").read_text().splitlines()))
    agreed = np.array(list(replay(put, track, rows)))
    exits = agreed[[row["episode_status"] == "off_track" for row in rows], 3]
    shares = " ".join(f"{share:.2%}" for share in (*agreed.mean(axis=0), agreed.all(axis=1).mean()))
    print(f"\n{trace}: {len(rows)} steps, {shares}, {exits.sum()} of {len(exits)} exits")
    assert agreed.all(axis=1).mean() >= 0.99
    assert exits.mean() >= 0.95
