import pytest

from agents.evaluation.tour import plan_tour
from agents.garage.model import new_model
from agents.racing.plan import GENERALISTS, RacePlan
from agents.runs import lineage
from agents.runs.new_run import create_run
from agents.runs.reels import read_reel, reel_files
from agents.runs.run import open_run, shipped_folders
from agents.training import endless
from sim.race.cars import CARS
from sim.race.fleet import Fleet
from sim.race.params import ParamsBuilder
from sim.race.pilot import follow_centre_line
from sim.race.rules import Rules
from tracks.errors import InputError
from tracks.library import load_track


def test_circuits_are_renewed_in_turn_and_none_is_one_that_judges():
    supply = endless.Supply(0)
    fleet = Fleet(supply.first_tracks(load_track("generated"), 3), CARS["v5"], Rules(), 3)
    params, seen = ParamsBuilder(fleet), set()
    for turn in range(6):
        supply.renew(fleet, turn * endless.STEPS_FOR_EACH)
        fleet.restart()
        for _ in range(2):
            fleet.step(follow_centre_line(fleet, 1))
        assert [given["track_length"] for _, given in params()] == [
            r.length for r in fleet.routes[::2]
        ]
        seen |= {route.name for route in fleet.routes}
    assert len(seen) == 8 and seen & {t.name for t in endless.held_out_tracks()} == {"generated"}


def test_a_short_endless_run_drives_roads_that_it_has_never_seen(make_run, train):
    run = make_run(track="generated", model=new_model("generalist"))
    assert train(run, 600_000)["NewBest"][-1].score.progress > 80
    run = open_run(run.folder)
    assert run.tracks[0].is_endless and all(
        (read_reel(f)["route"] < 2).all() for f in reel_files(run.reels)
    )
    tour = plan_tour(run, ["Lakeside", "Serpent"], both_directions=True, trials=2)
    with tour.start() as job:
        summary = tour.summary(job.result(list))
    assert [row["reverse"] for row in summary["tracks"]] == [False, True] * 2
    assert summary["clean_share"] > 0.8


def test_what_cannot_be_endless_is_refused():
    generated = load_track("Generated")
    with pytest.raises(InputError, match="no other"):
        create_run(new_model(), [generated, load_track("Oval")])
    with pytest.raises(InputError, match="one track"):
        create_run(new_model("playbook"), [generated])


@pytest.mark.parametrize("car", CARS)
def test_the_opponents_have_three_strengths_in_each_car(race, car):
    results = race(
        RacePlan(load_track("Lakeside"), car, CARS[car], [*GENERALISTS.values()])
    ).results
    assert [result.name for result in results] == ["Ace", "Pro", "Rookie"]
    assert sum(result.resets for result in results) <= 1  # in nine laps


def test_a_shipped_run_is_a_start_and_is_never_changed(make_run, train):
    assert all(open_run(folder).record.is_endless for folder in shipped_folders())
    parent = open_run("Generalist")
    heir = make_run(track="Switchback", start_from=parent)
    assert (
        train(heir, 1)["Metrics"][0].eval_clean_share > 0.9 and heir.parent_folder == parent.folder
    )
    for deed in lineage.delete, lineage.clone, lambda run: lineage.rename(run, "mine"):
        with pytest.raises(InputError, match="comes with Hairpin"):
            deed(parent)
    assert "comes with Hairpin" in str(train(parent, 1)["InputError"][0])


def test_the_generalist_laps_the_real_tracks_cleanly(real_data):
    tour = plan_tour(
        open_run("generalist"), sorted((real_data / "tracks").glob("*.npy")), True, trials=2
    )
    with tour.start() as job:
        assert tour.summary(job.result(list))["clean_share"] >= 0.98
