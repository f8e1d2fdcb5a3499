"""Training speed beside Stable-Baselines3, and what ten seconds of training achieve."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import SEEDS, first_lap, hairpin, show, total

from agents.processes.worker import KEEP_MEMORY


def peer(settings, track, car, seed, steps, threads):
    script = Path(__file__).with_name("sb3_peer.py")
    command = [sys.executable, script, settings, track, car, *map(str, (seed, steps, threads))]
    environment = os.environ | KEEP_MEMORY  # the peer gets our allocator settings too
    return float(subprocess.run(command, capture_output=True, check=True, env=environment).stdout)


def main(track, car):
    runs, totals, matched, defaults = [], [], [], []
    for seed in SEEDS:  # in turns, so that a noisy minute falls on both sides
        run = hairpin("train", "--track", track, "--car", car, "--seed", seed, "--seconds", 10)
        runs.append(run)
        totals.append(total(run))
        matched.append(max(peer("matched", track, car, seed, 1_000_000, n) for n in (1, 2)))
        defaults.append(max(peer("defaults", track, car, seed, 16_000, n) for n in (1, 2)))

    ours = show("Hairpin", [run["steps_per_second"] for run in runs], unit="steps/s")
    for name, rates in (("same settings", matched), ("its defaults", defaults)):
        theirs = show(f"Stable-Baselines3, {name}, best of 1 and 2 threads", rates, unit="steps/s")
        print(f"    Hairpin is {ours / theirs:.1f} times as fast")
    show("First clean lap", list(map(first_lap, runs)), ".2f", "s")
    show("Three laps, after 10 s of training", totals, ".2f", "s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("track")
    parser.add_argument("--car", default="v4")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
        main(args.track, args.car)
