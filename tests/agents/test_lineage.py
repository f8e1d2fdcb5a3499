from types import SimpleNamespace

import pytest

from agents.garage.model import new_model
from agents.runs import lineage
from agents.runs.convergence import Convergence
from agents.runs.run import open_run
from tracks.errors import InputError


def standing_after(*bests, patience=200):
    """Each best is an iteration and a lap time. The last pair is the newest row, and no best."""
    convergence = Convergence(patience)
    for place, (iterations, lap) in enumerate(bests, start=1):
        row = {"steps": 10 * iterations, "seconds": 1, "iterations": iterations, "eval_lap_s": lap}
        row |= {"eval_progress": 100, "eval_clean_share": 1, "is_best": place < len(bests)}
        convergence.add([SimpleNamespace(**row)])
    return convergence.standing


def test_convergence_needs_a_long_time_without_a_real_gain():
    waiting = standing_after((10, 20), (100, 15), (299, 16))
    assert (waiting.best_iterations_back, waiting.best_steps_back) == (199, 1990)
    assert (waiting.converged, waiting.best_lap_s) == (False, 15)
    assert standing_after((100, 15), (300, 16)).converged
    assert standing_after((100, 15), (290, 14.99), (300, 16)).converged
    assert not standing_after((100, 15), (290, 14.9), (300, 16)).converged
    assert not standing_after((1000, 15), (1400, 16)).converged


def test_a_run_stops_when_it_has_converged_and_can_go_on(make_run, train):
    run = make_run(overrides={"stop_when_converged": True, "converged_after": 3, "lr": 1e-9})
    (first,) = train(run)["Summary"]
    assert first.stopped_because == "converged" and open_run(run.folder).record.standing.converged
    (second,) = train(open_run(run.folder))["Summary"]
    assert second.steps >= first.steps + 3 * 8192


def test_the_family_survives_renaming_cloning_and_deleting(make_run, train, tmp_path):
    parent = make_run(out=tmp_path / "elsewhere")
    train(parent, steps=1)
    fewer = new_model().with_metadata(action_space=new_model().actions[1:])
    child = make_run(
        "def reward_function(params):\n    return 1", model=fewer, start_from=parent, seed=4
    )
    lineage.rename(parent, "[b]first")
    lineage.rename(child, "second")
    copy = lineage.clone(open_run("[b]first"), "third")

    def tree():
        return [twigs + run.name for run, _, twigs in lineage.family_tree()[0]]

    assert tree() == ["[b]first", "├ second", "└ third"]
    assert copy.checkpoint("last").tally == parent.checkpoint("last").tally
    assert list(lineage.differences(parent, copy)) == []
    assert {"+seed: 4", "+    return 1", "--30° at 1.3 m/s"} <= set(
        lineage.differences(parent, child)
    )

    for name in ("Second", "a/b", " "):
        with pytest.raises(InputError, match="Choose another"):
            lineage.rename(copy, name)
    with child.locked(), pytest.raises(InputError, match="being trained"):
        lineage.delete(child)
    (parent.folder / "my notes.txt").write_text("keep")
    lineage.delete(parent)
    lineage.delete(copy)
    assert tree() == ["second"] and not copy.folder.exists()
    assert [file.name for file in parent.folder.iterdir()] == ["my notes.txt"]
