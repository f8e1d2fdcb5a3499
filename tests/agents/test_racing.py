from dataclasses import replace

import numpy as np
import pytest

from agents.deep.architecture import initial_weights
from agents.evaluation.tour_process import race as evaluate
from agents.racing import checkpoints, records
from agents.racing.drivers import ModelDriver
from agents.racing.entries import plan_race
from agents.racing.messages import Order
from agents.racing.plan import BOTS, Assist, Bot, Ghost, Player
from agents.racing.race import Race
from agents.runs.run import open_run
from sim.race.cars import WIDTH
from sim.race.rules import Status
from sim.race.sensors import RAYS_SIZE
from tracks.errors import InputError
from tracks.track import from_centre_line

EASY, MEDIUM, HARD = BOTS.values()


def test_ghost_cars_never_meet_and_finish_in_order_of_pace(make_plan, race):
    results = race(make_plan(EASY, HARD, MEDIUM)).results
    assert [result.name for result in results] == [HARD.name, MEDIUM.name, EASY.name]
    assert results[0].lap_s == race(make_plan(HARD)).results[0].lap_s
    assert all(r.total_s == pytest.approx(sum(r.lap_s), abs=0.01) and not r.resets for r in results)


def test_solid_cars_start_on_a_grid_overtake_and_keep_apart(make_plan, race):
    finished = race(make_plan(EASY, EASY, MEDIUM, MEDIUM, HARD, HARD, HARD, HARD, collisions=True))
    table = finished.recording.table
    assert (np.diff(table["station"][0]) < 0).all() and finished.results[0].name == HARD.name
    places = np.where(table["is_solid"], table["centre_x"] + 1j * table["centre_y"], np.nan)
    gaps = np.abs(places[:, :, None] - places[:, None])[:, ~np.eye(8, dtype=bool)]
    assert np.nanmin(gaps) > 0.8 * WIDTH
    assert not records.boards()


def test_a_penalty_lasts_five_seconds_on_the_one_clock(make_plan):
    race = Race(make_plan(Player("me"), HARD))
    race.start()
    while race.recording.table["resets"][-1, 0] < 2:
        race.step(Order(0, 4, Assist(0)))
    mine = race.recording.table[:, 0]
    held = mine["time"][(mine["penalty_left"] > 0) & (mine["resets"] == 1)]
    assert np.ptp(held) == pytest.approx(5, abs=0.2) and mine["mishap"][-1] == Status.OFF_TRACK
    jump = np.flatnonzero(np.diff(mine["resets"]))[0]
    halfway, _ = race.recording.at(mine["time"][jump : jump + 2].mean())
    assert halfway["centre_x"][0] == mine["centre_x"][jump]  # it is not seen to slide back


def test_the_picture_moves_evenly_between_steps(make_plan, race):
    recording = race(make_plan(HARD, laps=1)).recording
    cars = np.array([recording.at(time)[0][0] for time in np.arange(2, 6, 1 / 60)])
    speeds = 60 * np.hypot(np.diff(cars["centre_x"]), np.diff(cars["centre_y"]))
    assert speeds == pytest.approx(cars["velocity"][1:], abs=0.25)


def test_a_ghost_repeats_the_players_best_laps(make_plan, race):
    plan = make_plan(Ghost(), Player("me"))
    [first] = race(plan).results
    ghost = next(result for result in race(plan).results if result.kind == "ghost")
    assert ghost.lap_s == [first.lap_s[0], *[min(first.lap_s[1:])] * 2]
    assert len(race(replace(plan, is_reversed=True)).results) == 1
    assert len(race(make_plan(Ghost(), Player("another"))).results) == 1


def test_a_car_that_crawls_is_out(make_plan, race):
    winner, crawler = race(make_plan(Bot("snail", 0.05), HARD, laps=1)).results
    assert winner.finished and not crawler.finished and 5 < crawler.progress < 60


def test_an_open_road_is_driven_once(make_plan, race):
    road = from_centre_line("drag", np.linspace((0, 0), (8, 0), 40), 0.5, 0.5)
    results = race(make_plan(*[HARD] * 8, track=road, collisions=True)).results
    assert all(len(result.lap_s) == 1 and result.total_s < 6 for result in results)


def test_models_race_as_they_are_evaluated_and_as_generations(make_run, train, race):
    train(run := make_run(), 300_000)
    run = open_run(run.folder)
    plan = plan_race([str(run.folder)], [], None, None, {}, generations=True)
    assert len(plan.entrants) == 8 and plan.entrants[0].name == "starter 8k"
    results = race(plan).results
    assert results[0].grid >= 5 and results[-1].grid <= 2

    [best] = race(checkpoints.home_race(run, [checkpoints.load_learner(run)])).results
    trials = evaluate(run, run.tracks[0], run.record.handling, run.record.settings, 5, 0).trials
    assert best.total_s == pytest.approx(np.median([trial.total_s for trial in trials]), rel=0.03)
    assert [entry.name for entry in records.leaderboard(plan.board)] == [run.name]
    with pytest.raises(InputError, match=r"no checkpoint 7\. Choose from best, last, 8192"):
        checkpoints.named_learner(f"{run.folder}:7")


def test_a_model_that_knows_objects_sees_solid_rivals(make_run, make_plan):
    run = make_run(overrides={"race_type": "HEAD_TO_BOT"})
    weights = initial_weights(run.architecture, np.random.default_rng(0))
    learner = checkpoints.learner_of(run, weights, 0)
    driver = ModelDriver(make_plan(learner, collisions=True), learner)
    driver.line_up(0, 0)
    rival = driver.fleet.cars.copy()
    rival["centre_x"] += 1
    for rivals, is_seen in ((rival[:0], False), (rival, True)):
        driver.car["is_unseen"] = True
        driver.command(rivals, None)
        assert (driver.fleet.observations.readings[0, RAYS_SIZE:].max() > 1) == is_seen


@pytest.mark.parametrize("entrants", [(), (HARD,) * 9, (Ghost(), HARD)])
def test_an_impossible_grid_is_refused(make_plan, entrants):
    with pytest.raises(InputError):
        make_plan(*entrants)
