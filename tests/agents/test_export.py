import json

import numpy as np
import pytest
from deepracer.logs import AnalysisUtils, DeepRacerLog, TrainingMetrics

from agents.evaluation.tour_process import race
from agents.garage.loading import load_model
from agents.garage.model import Model, json_bytes, new_model
from agents.logs.export import export_run
from agents.logs.going_back import DRFC_DEFAULTS, for_deepracer
from agents.runs import reels
from sim.race.rules import Status


def test_deepracer_utils_loads_an_export(make_run, train, tmp_path):
    settings = {"num_episodes_between_training": 5, "lr": 0.01, "num_epochs": 4, "laps": 2}
    model = new_model("head-to-bot").with_settings(settings | {"term_cond_max_episodes": 15})
    run, folder = make_run(model=model), tmp_path / "drfc"
    [summary] = train(run)["Summary"]
    [trial], steps = vars(
        race(run, run.tracks[0], run.record.handling, run.record.settings, 1, 0)
    ).values()
    _, notes = export_run(run, steps, folder)
    assert "RAYS" in notes[0] and "lr 0.0003" in notes[1] and "no world called Oval" in notes[2]

    log = DeepRacerLog(str(folder))
    log.load_training_trace()
    table = log.dataframe()
    assert len(table) == summary.steps and table["unique_episode"].nunique() == 15
    assert table.groupby("iteration")["done"].sum().tolist() == [5, 5, 5]
    assert (np.diff(table["tstamp"]) > 0).all()
    assert (table["speed"] == model.space.table[table["action"], 1]).all()
    assert len(AnalysisUtils.simulation_agg(table)) == 15
    assert log.agent_and_network()["sensor_list"] == ["FRONT_FACING_CAMERA"]
    assert (log.hyperparameters()["num_epochs"], len(log.action_space())) == (4, 17)
    metrics = TrainingMetrics(None, fname=str(folder / "metrics" / "TrainingMetrics.json"))
    assert metrics.getTraining()["episode"].tolist() == list(range(1, 16))

    log.load_evaluation_trace(force=True)
    assert (log.dataframe()["episode_status"] == "off_track").sum() == trial.off_track
    laps = json.loads(next(folder.glob("metrics/Evaluation*")).read_text())["metrics"]
    assert sum(lap["crash_count"] for lap in laps) == trial.crashes

    back = load_model(folder)
    assert back.files["reward_function.py"] == model.files["reward_function.py"]
    assert back.values("hyperparameters.json").keys() == DRFC_DEFAULTS.keys()
    assert (back.settings.race_type, back.settings.laps) == ("HEAD_TO_BOT", 2)


def test_files_that_are_valid_go_back_unchanged_even_after_a_quick_verdict(make_run):
    files = new_model(sensor="stereo").files | {"hyperparameters.json": json_bytes(DRFC_DEFAULTS)}
    model = Model("mine", {name: b" \r\n" + content for name, content in files.items()})
    assert for_deepracer(make_run(model=model)) == (model, [])
    assert for_deepracer(make_run(model=model, tuned=True, sensor="rays"))[0].files == model.files
    changed, _ = for_deepracer(make_run(model=model, car="v6", overrides={"batch_size": 128}))
    assert (changed.car, changed.settings.batch_size) == ("v6", 128)


def test_what_only_hairpin_would_read_is_mended(make_run):
    metadata = {"Action_Space": {"low": [-30, 1], "high": [30, 2]}, "sensor": "stereo_cameras"}
    settings = DRFC_DEFAULTS | {
        "LR": "1e-4",
        "exploration_type": "additive_noise",
        "image": "exact",
    }
    del settings["lr"]
    files = {
        "model_metadata.json": json_bytes(metadata),
        "hyperparameters.json": json_bytes(settings),
    }
    model, [note] = for_deepracer(make_run(model=Model("mine", new_model().files | files)))
    assert "action_space, action_space_type, neural_network, version" in note
    assert model.as_written("model_metadata.json") == {
        "action_space": {
            "steering_angle": {"low": -30, "high": 30},
            "speed": {"low": 1, "high": 2},
        },
        "action_space_type": "continuous",
        "sensor": ["STEREO_CAMERAS"],
        "neural_network": "DEEP_CONVOLUTIONAL_NETWORK_SHALLOW",
        "version": "4",
    }
    changes = {"lr": 1e-4, "exploration_type": "additive_noise"}
    assert model.as_written("hyperparameters.json") == DRFC_DEFAULTS | changes


def test_reels_hold_whole_episodes_and_stay_within_their_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(reels, "MAX_BYTES", 100 * reels.STEP.itemsize)
    recorder, lengths = reels.Recorder(tmp_path, steps=0), np.array([3, 7])
    for iteration in range(200):
        steps = np.zeros((4, 2), reels.STEP)
        steps["steps"] = (4 * iteration + np.arange(4)[:, None]) % lengths + 1
        steps["status"] = np.where(steps["steps"] == 1, Status.PREPARE, Status.IN_PROGRESS)
        steps["done"] = steps["steps"] == lengths
        recorder.add(steps, run_steps=iteration + 1)
        recorder.save()
    files = reels.reel_files(tmp_path)
    assert 5 <= len(files) <= 10 and int(files[0].stem) == 2 and int(files[-1].stem) > 150
    for file in files:
        episodes = reels.episodes_in(reels.read_reel(file))
        assert [e["steps"].tolist() for e in episodes] == [[1, 2, 3], [1, 2, 3, 4, 5, 6, 7]]
    reels.Recorder(tmp_path, steps=2)
    assert reels.reel_files(tmp_path) == files[:1]
    files[0].write_bytes(b"torn")
    with pytest.raises(reels.InputError, match="damaged"):
        reels.read_reel(files[0])
