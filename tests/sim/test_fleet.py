import math

import numpy as np
import pytest

from sim.race import referee
from sim.race.cars import CARS, NOSE
from sim.race.fleet import Fleet
from sim.race.pilot import follow_centre_line
from sim.race.rules import STEP_SECONDS, Rules, Status
from tracks.library import load_track

V5 = CARS["v5"]._replace(steering_trim=0.0)


def drive(fleet, command, until):
    """The first car's reports, up to and including the first with the status `until`."""
    reports = []
    while not reports or reports[-1]["status"] != until:
        commands = command(fleet) if callable(command) else np.full((len(fleet), 2), command, float)
        fleet.step(commands)
        reports.append(fleet.reports[0].copy())
        assert len(reports) < 3000
    return reports


def pilot(fleet):
    return follow_centre_line(fleet, speed=1.0)


def test_an_episode_opens_as_the_real_logs_do(straight):
    fleet = Fleet([straight], V5, Rules(jitter=0.0), size=1)
    first, second, third, *_, last = drive(fleet, (0, 9), until=Status.LAP_COMPLETE)
    assert (first["steps"], first["status"]) == (1, Status.PREPARE)
    assert first["x"] == second["x"] == NOSE
    assert second["progress"] == pytest.approx(14 / 40)
    assert second["speed"] == 9
    assert third["x"] - NOSE == pytest.approx(0.0075, abs=0.002)
    assert last["progress"] == 100 and last["done"]


def test_a_command_shows_only_in_the_next_reports_pose(straight):
    fleet, headings = Fleet([straight], V5, Rules(), size=1), []
    for steering in (0, 0, 0, 0, 20, 0, 0):
        fleet.step(np.array([[steering, 1.0]]))
        headings.append(fleet.reports["heading"][0])
    assert headings[:5] == [0] * 5 and headings[5] > 0


def test_steps_jitter_within_bounds_and_by_seed(straight):
    def intervals(seed):
        reports = drive(Fleet([straight], V5, Rules(), 1, seed), (0, 1), Status.LAP_COMPLETE)
        return np.diff([report["sim_time"] for report in reports]) - STEP_SECONDS

    assert 0.019 < np.abs(intervals(1)).max() <= 0.02
    assert abs(intervals(1).mean()) < 0.002
    assert np.array_equal(intervals(1), intervals(1)) and intervals(1)[0] != intervals(2)[0]


def test_starts_move_on_and_the_direction_alternates():
    oval = load_track("Oval")
    fleet, starts = Fleet([oval], V5, Rules(start_offset=0.9, alternate_direction=True), 1), []
    for _ in range(4):
        starts.append((fleet.cars["start_station"][0] / oval.length, fleet.cars["is_reversed"][0]))
        assert fleet.cars["velocity"][0] == 0
        drive(fleet, (0, 4), until=Status.OFF_TRACK)
        fleet.restart()
    assert [share for share, _ in starts] == pytest.approx([0.9, 0.95, 0, 0.05])
    assert [backwards for _, backwards in starts] == [False, True, False, True]


def test_leaving_the_road_ends_an_episode_when_the_last_wheel_does(straight):
    fleet = Fleet([straight], V5, Rules(), size=1)
    *_, before, last = drive(fleet, (2, 1), until=Status.OFF_TRACK)
    assert not before["all_wheels_on_track"] and not before["is_offtrack"]
    assert last["is_offtrack"] and last["is_left_of_center"] and last["done"]
    fleet.step(np.zeros((1, 2)))
    assert fleet.reports["status"][0] == Status.PARK and not fleet.reports["done"][0]


def test_fifteen_steps_backwards_is_reversed(put):
    fleet = Fleet([load_track("Oval")], V5, Rules(), size=1)
    put(fleet, 4, 0, math.pi)
    progress = [report["progress"] for report in drive(fleet, (0, 1), until=Status.REVERSED)]
    assert (np.diff(progress) < 0).sum() in (14, 15) and progress[-1] < 0
    assert fleet.reports["reversing_steps"][0] == 15


def test_fifteen_steps_at_rest_is_immobilized(straight):
    fleet = Fleet([straight], V5._replace(min_speed=0.0), Rules(), size=1)
    assert drive(fleet, (0, 0), until=Status.IMMOBILIZED)[-1]["steps"] == 16


def test_an_episode_has_a_hard_cap(straight):
    fleet = Fleet([straight], V5, Rules(), size=1)
    fleet.cars["steps"] = referee.MAX_STEPS - 3
    assert len(drive(fleet, (0, 1), until=Status.TIME_UP)) == 3


def test_a_finished_lap_beats_a_failure_on_the_same_step(straight, put):
    fleet = Fleet([straight], V5, Rules(), size=1)
    put(fleet, 40, 2, 0)
    fleet.step(np.zeros((1, 2)))
    assert fleet.reports["is_offtrack"][0] and fleet.reports["status"][0] == Status.LAP_COMPLETE


def test_a_race_resets_the_car_to_the_nearer_lane_and_holds_it_for_the_penalty(straight):
    fleet = Fleet([straight], V5, Rules(resets=1, off_track_penalty=3.0), size=1)
    *_, before, exit_ = drive(fleet, (-3, 1), until=Status.OFF_TRACK)
    *held, released = drive(fleet, (-3, 1), until=Status.IN_PROGRESS)
    assert {report["status"] for report in held} == {Status.PAUSE}
    assert (released["centre_x"], released["centre_y"]) == pytest.approx((before["x"], -0.25))
    assert (released["velocity"], released["heading"]) == (0, 0)
    assert released["race_time"] - exit_["race_time"] == pytest.approx(3.0)
    assert not exit_["done"] and drive(fleet, (-3, 1), until=Status.OFF_TRACK)[-1]["done"]


def test_laps_roll_on_without_stopping():
    oval = load_track("Oval")
    fleet = Fleet([oval], V5, Rules(laps=3, start_offset=0.7), size=1)
    laps = [drive(fleet, pilot, until=Status.LAP_COMPLETE)[-1] for _ in range(3)]
    assert [lap["done"] for lap in laps] == [False, False, True]
    assert laps[1]["lap_time"] == pytest.approx(oval.length / laps[1]["velocity"], rel=0.03)
    assert laps[2]["lap_time"] == pytest.approx(laps[1]["lap_time"], abs=0.02)
    assert sum(lap["lap_time"] for lap in laps) == pytest.approx(laps[2]["race_time"], abs=0.09)


def test_laps_that_do_not_roll_on_each_start_from_rest():
    fleet = Fleet([load_track("Oval")], V5, Rules(laps=2, rolling_laps=False, jitter=0.0), size=1)
    first = drive(fleet, pilot, until=Status.LAP_COMPLETE)[-1]
    assert fleet.cars["velocity"][0] == 0
    second = drive(fleet, pilot, until=Status.LAP_COMPLETE)[-1]
    assert second["lap_time"] == pytest.approx(first["lap_time"] - STEP_SECONDS, abs=1e-6)


def test_a_track_can_be_replaced_while_other_cars_drive_on():
    tracks = [load_track("Oval"), load_track("Bean")]
    fleet, untouched = (Fleet(tracks, V5, Rules(), size=2) for _ in range(2))
    for step in range(200):
        if step == 100:
            fleet.replace_track(0, load_track("Serpent"))
            fleet.restart()
        for each in (fleet, untouched):
            each.step(pilot(each))
    assert fleet.cars[1] == untouched.cars[1]
    assert fleet.cars["steps"][0] == 100 and fleet.cars["track_width"][0] == pytest.approx(
        0.95, 0.01
    )


def test_a_small_fleet_visits_every_track():
    fleet = Fleet([load_track(name) for name in ("Oval", "Bean", "Serpent")], V5, Rules(), size=1)
    visited = []
    for _ in range(4):
        visited.append(fleet.cars["track"][0])
        drive(fleet, (0, 4), until=Status.OFF_TRACK)
        fleet.restart()
    assert visited == [0, 1, 2, 0]
