"""How soon each kind of model learns: a real DRFC model, continuous actions, boxes and bots."""

import argparse
import json
import os
import statistics
import tempfile
from pathlib import Path

from common import SEEDS, first_lap, hairpin, model_with, show

RANGES = {"steering_angle": {"low": -30, "high": 30}, "speed": {"low": 0.5, "high": 4}}
BAND = 100


def progress_by_episode(folder):
    metrics = json.loads((folder / "metrics" / "TrainingMetrics.json").read_text())["metrics"]
    shares = [entry["completion_percentage"] for entry in metrics if entry["phase"] == "training"]
    return [statistics.mean(shares[start : start + BAND]) for start in range(0, len(shares), BAND)]


def real_model(folder, train):
    recorded, runs, curves = progress_by_episode(folder), [], []
    for seed in SEEDS:
        words = "--template", "centre-line", "--term-cond-max-episodes", BAND * len(recorded)
        runs.append(train(folder, seed, *words))
        exported = Path(runs[-1]["run"], "exported")
        hairpin("export", runs[-1]["run"], exported)
        curves.append(progress_by_episode(exported))
    show("The DRFC model: first clean lap", list(map(first_lap, runs)), ".1f", "s")
    show(f"    its {BAND * len(recorded)} episodes", [run["seconds"] for run in runs], ".1f", "s")
    ours = map(statistics.median, zip(*curves, strict=True))
    for name, curve in (("recorded", recorded), ("here", ours)):
        print(f"    mean progress by {BAND} episodes, {name}:", *(f"{p:.0f}" for p in curve))


def continuous(train):
    for sensor in ("rays", "camera"):
        for algorithm in ("clipped_ppo", "sac"):
            model = model_with(
                "--sensor", sensor, action_space=RANGES, training_algorithm=algorithm
            )
            seconds = 15 if (sensor, algorithm) == ("camera", "sac") else 5
            laps = [first_lap(train(model, seed, "--seconds", seconds)) for seed in SEEDS]
            show(f"Continuous {algorithm}, {sensor}: first clean lap", laps, ".1f", "s")


def objects(train):
    for template in ("object-avoidance", "head-to-bot"):
        runs = [train(model_with("--template", template), seed, "--seconds", 60) for seed in SEEDS]
        races = [hairpin("eval", run["run"], "--trials", 100, "--seed", 99) for run in runs]
        show(f"{template}: clean laps after 60 s", [race["clean_share"] for race in races], ".1%")
        show("    training", [run["steps_per_second"] for run in runs], unit="steps/s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("track")
    parser.add_argument("--drfc", type=Path, help="A DRFC model folder trained on that track")
    args = parser.parse_args()

    def train(model, seed, *words):
        return hairpin("train", model, "--track", args.track, "--seed", seed, *words)

    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
        if args.drfc:
            real_model(args.drfc, train)
        continuous(train)
        objects(train)
