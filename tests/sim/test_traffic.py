import json

import numpy as np
import pytest

from sim.race.cars import CARS, LENGTH, WIDTH
from sim.race.fleet import Fleet
from sim.race.params import ParamsBuilder
from sim.race.rules import Rules, Status, Traffic
from sim.race.sensors import Sensors, ray_metres
from tracks.library import load_track

V5 = CARS["v5"]._replace(steering_trim=0.0)
BOTS = Traffic(2, are_bots=True, are_car_sized=True, speed=0.5)


def box_at(*places):
    return Traffic(len(places), places=np.array(places, float))


def drive(fleet, speed, steps):
    for _ in range(steps):
        fleet.step(np.full((len(fleet), 2), (0.0, speed)))
        if fleet.reports["status"][0] == Status.CRASHED:
            break
    return fleet.reports[0].copy()


def test_objects_spread_from_the_gap_to_a_metre_before_the_finish_in_alternate_lanes(straight):
    boxes = Fleet(
        [straight], V5, Rules(traffic=Traffic(3, gap_metres=0.0, gap_laps=0.1)), 1
    ).objects
    assert boxes["x"][0] == pytest.approx([4, 21.5, 39])
    assert boxes["y"][0] == pytest.approx([0.25, -0.25, 0.25])


def test_the_inner_lane_is_the_infields_whichever_way_the_car_drives():
    rules = Rules(alternate_direction=True, traffic=box_at((0.5, 1)))
    boxes = Fleet([load_track("Oval")], V5, rules, 2).objects[:, 0]
    assert boxes["is_left_of_center"].tolist() == [True, False]
    assert (boxes["x"][0], boxes["y"][0]) == pytest.approx((boxes["x"][1], boxes["y"][1]), abs=0.01)


def test_random_places_keep_their_gap_and_change_with_the_episode(straight):
    fleet = Fleet([straight], V5, Rules(traffic=Traffic(6, randomized=True)), 200)
    stations = fleet.objects["station"].copy()
    assert np.diff(stations, prepend=0).min() >= 2 and stations.max() <= 39
    assert stations.std(axis=0).min() > 1
    assert fleet.objects["is_left_of_center"].mean() == pytest.approx(0.5, abs=0.05)
    fleet.cars["done"][0] = True
    fleet.restart()
    assert (fleet.objects["station"] != stations).any(axis=1).tolist() == [True] + [False] * 199


@pytest.mark.parametrize(
    ("short", "aside", "is_crashed"),
    [(0.01, 0, False), (-0.01, 0, True), (-0.2, 0.01, False), (-0.2, -0.01, True)],
)
def test_a_crash_is_a_corner_inside_the_footprint(straight, put, short, aside, is_crashed):
    fleet = Fleet([straight], V5, Rules(traffic=box_at((0.25, 1))), 1)
    put(fleet, 10 - 0.25 - LENGTH / 2 - short, 0.05 - WIDTH / 2 - aside if aside else 0.25, 0)
    assert (drive(fleet, 1, 1)["status"] == Status.CRASHED) == is_crashed


def test_a_race_resets_behind_the_box_in_the_other_lane_for_the_penalty(straight):
    rules = Rules(resets=1, collision_penalty=2.0, traffic=box_at((0.1, 1)))
    fleet = Fleet([straight], V5, rules, 1)
    crash = drive(fleet, 2, 100)
    assert crash["is_crashed"] and not crash["done"]
    assert (fleet.cars["centre_x"][0], fleet.cars["centre_y"][0]) == pytest.approx((3, -0.25))
    assert fleet.cars["penalty_left"][0] == 2
    assert drive(fleet, 4, 400)["status"] == Status.PARK and fleet.cars["laps"][0] == 1


@pytest.mark.parametrize(("penalty", "lane"), [(5.0, 0.25), (0.0, -0.25)])
def test_a_reset_keeps_a_bots_lane_only_if_the_bot_will_have_gone(straight, put, penalty, lane):
    fleet = Fleet([straight], V5, Rules(resets=1, collision_penalty=penalty, traffic=BOTS), 1)
    put(fleet, 1.0, 0.2, 0)
    assert drive(fleet, 3, 60)["is_crashed"]
    assert fleet.cars["centre_y"][0] == pytest.approx(lane)


def test_a_start_near_an_object_takes_the_free_lane(straight):
    car = Fleet([straight], V5, Rules(traffic=box_at((0.02, -1))), 1).cars[0]
    assert (car["centre_x"], car["centre_y"]) == pytest.approx((0, 0.25))


def test_every_object_param(straight, put):
    fleet = Fleet([straight], V5, Rules(jitter=0.0, traffic=BOTS), 1)
    drive(fleet, 0.1, 16)
    params = dict(ParamsBuilder(fleet)())[0]
    expected = {
        "objects_location": [[2.5, 0.25], [39.5, -0.25]],
        "objects_distance": [2.5, 39.5],
        "objects_distance_from_center": [0.25, 0.25],
        "objects_left_of_center": [True, False],
        "objects_speed": [0.5, 0.5],
        "objects_heading": [0, 0],
        "closest_objects": [1, 0],
        "object_in_camera": True,
        "is_crashed": False,
    }
    for key, value in expected.items():
        assert np.array(json.loads(json.dumps(params[key]))) == pytest.approx(np.array(value))


def test_only_the_car_behind_crashes_and_a_bot_at_fault_waits(straight, put):
    for lead, status, wait in ((-0.25, Status.CRASHED, 0), (0.25, Status.IN_PROGRESS, 5)):
        fleet = Fleet([straight], V5, Rules(traffic=BOTS), 1)
        put(fleet, 2 + lead, 0.2, 0)
        assert fleet.cars["bots_held"][0] == wait
        before = fleet.objects["x"].copy()
        assert drive(fleet, 1, 1)["status"] == status
        assert (fleet.objects["x"] == before).all()


def test_a_bot_changes_lane_after_its_time_and_over_its_distance(straight):
    traffic = BOTS._replace(
        objects=1, changes_lane=True, least_lane_seconds=2.0, most_lane_seconds=2.0
    )
    fleet, path = Fleet([straight], V5, Rules(jitter=0.0, traffic=traffic), 1), []
    for _ in range(125):
        drive(fleet, 0.1, 1)
        path.append(fleet.objects[0, 0][["x", "y", "yaw"]].tolist())
    x, y, yaw = np.array(path).T
    assert np.interp([3, 3.5, 4, 5, 6], x, y) == pytest.approx(
        [0.25, 0, -0.25, -0.25, 0.25], abs=0.01
    )
    assert np.interp(3.5, x, yaw) < -0.5


def test_rays_see_objects(straight, put):
    fleet = Fleet([straight], V5, Rules(traffic=BOTS), 1, sensors=Sensors(sees_objects=True))
    readings = fleet.observations.readings[0]
    put(fleet, 0.5, 0.25, 0)
    assert ray_metres(readings, True)[7] == pytest.approx(
        fleet.objects["x"][0, 0] - 0.5 - LENGTH / 2
    )
    assert ray_metres(readings)[7] == pytest.approx(6)
    put(fleet, 1, -0.45, 0)  # the bot lies between the rays at 30° and 45°, but for a corner
    assert readings[-15:][11:13].min() > 1
    put(fleet, 5, 0, 0)
    assert readings[-15:] == pytest.approx(0, abs=1e-6)
