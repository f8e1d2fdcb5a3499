"""How soon each kind of model learns: a real DRFC model, continuous actions, boxes and bots."""

import json
import statistics
from itertools import product

from common import (
    Table,
    first_lap,
    hairpin,
    home,
    median,
    model_with,
)

RANGES = {"steering_angle": {"low": -30, "high": 30}, "speed": {"low": 0.5, "high": 4}}
ALGORITHMS = {"PPO": "clipped_ppo", "SAC": "sac"}
BAND = 100


def progress_by_episode(folder):
    metrics = json.loads((folder / "metrics" / "TrainingMetrics.json").read_text())["metrics"]
    shares = [entry["completion_percentage"] for entry in metrics if entry["phase"] == "training"]
    return [statistics.mean(shares[start : start + BAND]) for start in range(0, len(shares), BAND)]


def train(setup, model, seed, *words):
    return hairpin("train", model, "--track", setup.track("reinvent_base"), "--seed", seed, *words)


def real_model(setup):
    folder = setup.need("data") / "logs" / "drfc-run"
    recorded, runs, curves = progress_by_episode(folder), [], []
    for seed in setup.seeds:
        words = "--template", "centre-line", "--term-cond-max-episodes", BAND * len(recorded)
        runs.append(train(setup, folder, seed, *words))
        hairpin("export", runs[-1]["run"], exported := home() / f"exported-{seed}")
        curves.append(progress_by_episode(exported))
    bands = (f"{start + 1}–{start + BAND}" for start in range(0, BAND * len(recorded), BAND))
    table = Table("Mean progress in episodes", *bands, "First clean lap", "All of them")
    table.add("Recorded in DeepRacer", *(f"{share:.0f}%" for share in recorded))
    ours = (f"{statistics.median(band):.0f}%" for band in zip(*curves, strict=True))
    seconds = [run["seconds"] for run in runs]
    table.add("Here", *ours, median(map(first_lap, runs), "s"), median(seconds, "s"))
    return table


def kinds(setup):
    table = Table("", "")
    for sensor, (name, algorithm) in product(("rays", "camera"), ALGORITHMS.items()):
        model = model_with("--sensor", sensor, action_space=RANGES, training_algorithm=algorithm)
        words = "--seconds", 12 if sensor == "camera" else 5
        laps = [first_lap(train(setup, model, seed, *words)) for seed in setup.seeds]
        table.add(f"First clean lap with continuous actions: {name}, {sensor}", median(laps, "s"))
    for name, template in (("six random boxes", "object-avoidance"), ("three bots", "head-to-bot")):
        model = model_with("--template", template)
        runs = [train(setup, model, seed, "--seconds", 60) for seed in setup.seeds]
        races = [hairpin("eval", run["run"], "--trials", 100, "--seed", 99) for run in runs]
        clean = median((100 * race["clean_share"] for race in races), "%")
        table.add(f"Clean laps of 300 among {name}, after 60 s with rays", clean)
    return table
