"""The playbook reward's results, and how much skill `--from` carries to other actions."""

import json
import statistics

from common import (
    Table,
    first_lap,
    hairpin,
    median,
    model_with,
    total,
)

PARENTS_STEPS = {"rays": 2_000_000, "camera": 6_000_000}


def on_albert(setup, sensor):
    return "--track", setup.track("Albert"), "--sensor", sensor, "--car", "v4"


def playbook(setup):
    table = Table("", "Three laps", "First clean lap", "Steps a second")
    for sensor in PARENTS_STEPS:
        model = model_with("--template", "playbook", *on_albert(setup, sensor))
        runs = [hairpin("train", model, "--seed", seed, "--seconds", 120) for seed in setup.seeds]
        results = median(map(total, runs), "s"), median(map(first_lap, runs), "s")
        table.add(sensor.title(), *results, median(run["steps_per_second"] for run in runs))
    return table


def clean(runs):
    races = (hairpin("eval", run["run"], "--trials", 20) for run in runs)
    return f"{statistics.median(race['clean_share'] for race in races):.0%}"


def edits_of(old, track):
    added, replacing = (
        hairpin("actions", track, "--car", "v4", "--count", n)["action_space"] for n in (17, 7)
    )
    return {
        "10% faster, with 15% less steering": [
            {"steering_angle": 0.85 * a["steering_angle"], "speed": 1.1 * a["speed"]} for a in old
        ],
        "With 17 designed ones added": old + added,
        "With every second one removed": old[::2],
        "Replaced by 7 designed ones": replacing,
    }


def carrying(setup):
    table = Table(
        "The starter's 17 actions", "Sensor", "Clean laps", "Three laps", "Without `--from`"
    )
    for sensor, steps in PARENTS_STEPS.items():
        model = model_with(*(words := on_albert(setup, sensor)))
        old = json.loads((model / "model_metadata.json").read_text())["action_space"]
        parents = [hairpin("train", model, "--seed", s, "--steps", steps) for s in setup.seeds]
        name = f"As they are: the parent, after {steps / 1e6:g}M steps"
        table.add(name, sensor, clean(parents), median(map(total, parents), "s"))
        for name, actions in edits_of(old, setup.track("Albert")).items():
            edited, heirs, fresh = model_with(*words, action_space=actions), [], []
            for seed, parent in zip(setup.seeds, parents, strict=True):
                short = "train", edited, "--seed", seed, "--steps", steps // 10
                heirs.append(hairpin(*short, "--from", parent["run"]))
                fresh.append(hairpin(*short))
            table.add(
                name, sensor, clean(heirs), *(median(map(total, r), "s") for r in (heirs, fresh))
            )
    return table
