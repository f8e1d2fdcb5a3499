"""The playbook reward's results, and how much skill `--from` carries to other actions."""

import argparse
import json
import os
import tempfile

from common import SEEDS, first_lap, hairpin, model_with, show, total


def reward(track, car, sensor, seconds):
    model = model_with("--template", "playbook", "--track", track, "--sensor", sensor)
    runs = [hairpin("train", model, "--car", car, "--seed", s, "--seconds", seconds) for s in SEEDS]
    show(f"{sensor}: three laps after {seconds:g} s", list(map(total, runs)), ".2f", "s")
    show("    first clean lap", list(map(first_lap, runs)), ".2f", "s")
    show("    speed", [run["steps_per_second"] for run in runs], unit="steps/s")


def completion(run):
    return 100 * hairpin("eval", run["run"], "--trials", 20)["clean_share"]


def carrying_over(track, car, sensor, steps):
    words = "--track", track, "--sensor", sensor, "--car", car
    model = model_with(*words)
    old = json.loads((model / "model_metadata.json").read_text())["action_space"]
    designed = {
        n: hairpin("actions", track, "--car", car, "--count", n)["action_space"] for n in (7, 17)
    }
    edits = {
        "changed: 10% faster, 15% less steering": [
            {"steering_angle": 0.85 * a["steering_angle"], "speed": 1.1 * a["speed"]} for a in old
        ],
        "added: 17 designed ones": old + designed[17],
        "removed: every second one": old[::2],
        "replaced: 7 designed ones": designed[7],
    }
    parents = [hairpin("train", model, "--seed", seed, "--steps", steps) for seed in SEEDS]
    before = list(map(completion, parents))
    show(f"{sensor}: clean laps after {steps:,} steps", before, ".0f", "%")
    for name, actions in edits.items():
        edited, heirs, fresh = model_with(*words, action_space=actions), [], []
        for seed, parent in zip(SEEDS, parents, strict=True):
            short = "train", edited, "--seed", seed, "--steps", steps // 10
            heirs.append(hairpin(*short, "--from", parent["run"]))
            fresh.append(hairpin(*short))
        show(f"    {name}, after a tenth as many", list(map(completion, heirs)), ".0f", "%")
        show("        three laps", list(map(total, heirs)), ".1f", "s")
        show("        three laps without --from", list(map(total, fresh)), ".1f", "s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("reward", "from"))
    parser.add_argument("track")
    parser.add_argument("--car", default="v4")
    parser.add_argument("--sensor", default="rays")
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--steps", type=int, default=2_000_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
        if args.part == "reward":
            reward(args.track, args.car, args.sensor, args.seconds)
        else:
            carrying_over(args.track, args.car, args.sensor, args.steps)
