"""What three laps by the scripted newcomer save a car that starts by copying them."""

import argparse
import math
import os
import tempfile

from common import hairpin, show
from newcomer import first_clean_lap

from agents.runs.run import open_run

STEPS = 600_000
SEEDS = range(1, 6)


def steps_until(rows, lap_seconds):
    """Until 90% of an evaluation's laps are clean, and at least this quick."""
    good = (r for r in rows if r.eval_clean_share >= 0.9 and r.eval_lap_s <= lap_seconds)
    return next((row.steps for row in good), math.inf)


def main(track, sensors):
    _, teachers = first_clean_lap(track, repeat_delay=None, seed=0, laps=3)
    print(f"The teacher's last lap: {teachers:.2f} s")
    for sensor in sensors:
        for start in ((), ("--from-laps",)):
            words = "train", "--track", track, "--sensor", sensor, "--steps", STEPS, *start
            summaries = [hairpin(*words, "--seed", seed) for seed in SEEDS]
            runs = [open_run(summary["run"]).metrics() for summary in summaries]
            print(sensor, "from the laps" if start else "from nothing")
            for name, share in (
                ("at any pace", math.inf),
                ("as quick as the teacher", 1),
                ("25% quicker", 0.75),
            ):
                show(
                    f"    Steps to clean laps, {name}",
                    [steps_until(r, share * teachers) for r in runs],
                )
            show(
                "    Best lap at the end",
                [s["best_lap_s"] or math.inf for s in summaries],
                ".2f",
                "s",
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("track", nargs="?", default="Lakeside")
    parser.add_argument("--sensors", nargs="+", default=["rays", "camera"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
        main(args.track, args.sensors)
