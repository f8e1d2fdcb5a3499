import numpy as np
import pytest

from agents.coach.designer import design_actions, impossible_corners
from agents.garage.actions import PLAYBOOK_ACTIONS, STARTER_ACTIONS, Discrete, Grid
from sim.race.cars import CARS
from sim.race.fleet import Fleet
from sim.race.limits import limits_of
from sim.race.line_pilot import LinePilot
from sim.race.rules import Rules
from tracks.library import load_track
from tracks.racing_line import racing_line


@pytest.mark.parametrize("car", CARS)
def test_a_driver_that_follows_the_line_laps_in_about_its_predicted_time(car):
    line = racing_line(load_track("Lakeside"), limits_of(CARS[car]))
    fleet = Fleet([line.track], CARS[car], Rules(laps=2), 4)
    pilot = LinePilot(fleet, [line] * 4)
    while not fleet.cars["done"].all():
        fleet.step(pilot.commands())
    assert (fleet.cars["laps"] == 2).all()
    assert fleet.cars["lap_time"] / line.lap_seconds == pytest.approx(1.05, abs=0.05)


def test_the_design_has_the_extremes_and_can_take_every_corner():
    easy, hard = (design_actions(load_track(n), CARS["v5"], 30) for n in ("Oval", "Switchback"))
    assert easy.corner_speed > hard.corner_speed > 1
    assert len(set(hard.actions)) == 30 and len(hard.first(2)) == 2
    table = Discrete(hard.first(5)).table
    assert table[:, 1].min() <= hard.corner_speed
    assert (table[:, 0].min(), table[:, 0].max(), table[:, 1].max()) == (-30, 30, 4)
    assert impossible_corners(load_track("Switchback"), CARS["v5"], table) == []


def test_corners_that_cannot_be_taken_are_named():
    def warnings(name, table, directions=(False,)):
        return impossible_corners(load_track(name), CARS["v5"], np.array(table), directions)

    assert warnings("Switchback", Discrete(STARTER_ACTIONS).table) == []
    assert "cannot take" in warnings("Switchback", Discrete(Grid(min_speed=3.5).actions()).table)[0]
    left_only = [[0.0, 1.5], [25.0, 1.5]]
    assert warnings("Oval", left_only) == []
    assert "right corner" in (text := warnings("Oval", left_only, [True])[0])
    assert "none turns that way" in text


def test_the_playbooks_actions():
    table = Discrete(PLAYBOOK_ACTIONS).table
    assert len(table) == 17 and (table[:, 0] == 0).sum() == 8
    assert table[0].tolist() == [-45, 2] and table[-1].tolist() == [30, 2]
