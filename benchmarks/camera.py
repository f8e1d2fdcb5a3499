"""Training from the camera: its speed beside Stable-Baselines3, and what five minutes achieve."""

import argparse
import os
import tempfile

from common import SEEDS, first_lap, hairpin, model_with, show, total
from training import peer


def main(track, car, seconds):
    actions = hairpin("actions", track, "--preset", "playbook")["action_space"]
    model = model_with("--sensor", "camera", action_space=actions)
    runs, totals, rates = [], [], []
    for seed in SEEDS:  # in turns, so that a noisy minute falls on both sides
        words = "--track", track, "--car", car, "--seed", seed, "--seconds", seconds
        runs.append(hairpin("train", model, *words))
        totals.append(total(runs[-1]))
        rates.append(max(peer("camera", track, car, seed, 120_000, n) for n in (1, 2)))
        print(f"Seed {seed}: {totals[-1]:.2f} s", flush=True)

    ours = show("Hairpin", [run["steps_per_second"] for run in runs], unit="steps/s")
    theirs = show("Stable-Baselines3, best of 1 and 2 threads", rates, unit="steps/s")
    print(f"    Hairpin is {ours / theirs:.2f} times as fast")
    show("First clean lap", list(map(first_lap, runs)), ".2f", "s")
    show(f"Three laps, after {seconds:g} s of training", totals, ".2f", "s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("track")
    parser.add_argument("--car", default="v4")
    parser.add_argument("--seconds", type=float, default=300)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
        main(args.track, args.car, args.seconds)
