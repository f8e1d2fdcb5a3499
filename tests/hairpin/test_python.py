import runpy
from pathlib import Path

import gymnasium
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import hairpin
from agents.runs.run import open_run

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_train_evaluate_and_drive_in_under_ten_lines():
    file = EXAMPLES / "train_and_drive.py"
    assert runpy.run_path(str(file))["info"]["status"] == "lap_complete"
    assert (
        len([line for line in file.read_text().splitlines() if line and "print(info" not in line])
        < 10
    )


@pytest.mark.parametrize(
    ("example", "score", "least"),
    [pytest.param("circuit", "metres", 15, marks=pytest.mark.soak), ("grid", "points", 10)],
)
def test_stable_baselines_learns(example, score, least):
    assert runpy.run_path(str(EXAMPLES / f"sb3_{example}.py"))[score] >= least


def test_metrics_go_to_tensorboard():
    run = open_run(hairpin.train(track=["Oval", "Bean"], steps=30_000, tensorboard=True)["run"])
    events = EventAccumulator(str(run.folder / "tensorboard"), {"tensors": 0}).Reload()
    logged = [
        (event.step, event.tensor_proto.float_val[0]) for event in events.Tensors("eval/progress")
    ]
    assert logged == [(row.steps, pytest.approx(row.eval_progress)) for row in run.metrics()]
    assert [row["track"] for row in hairpin.evaluate(run.folder, trials=1, laps=1)["tracks"]] == [
        "Oval",
        "Bean",
    ]


@pytest.mark.parametrize("name", ["generalist", "generalist-camera"])
def test_a_policy_takes_a_batch_and_refuses_another_sensor(name):
    policy = hairpin.load_policy(name)
    envs = gymnasium.make_vec("Hairpin/Circuit-v0", 3, **policy.env_options)
    observations, _ = envs.reset(seed=0)
    assert policy(observations) in envs.action_space
    assert policy(observations[1]) == policy(observations)[1]
    with pytest.raises(hairpin.InputError, match="env_options"):
        policy(observations[0, :5])


def test_a_misspelt_setting_is_refused():
    with pytest.raises(hairpin.InputError, match="Did you mean batch_size"):
        hairpin.train(batchsize=3)
