"""The generalists on real tracks that they have never seen, and what a specialist costs."""

import argparse
import os
import resource
import tempfile
from pathlib import Path

from common import hairpin

from agents.racing.league import RACES
from tracks.formats import read_track

LATEST = {race.track: race for race in sorted(RACES, key=lambda race: race.month)}


def standing(run, folder):
    """Clean laps both ways, and league totals in the direction of each file."""
    closed = [file for file in sorted(folder.glob("*.npy")) if read_track(file).closed]
    words = [word for file in closed for word in ("--track", file)]
    found = hairpin("eval", run, *words, "--both-directions", "--trials", 10)
    print(f"{run}: {found['clean_share']:.1%} clean on {len(closed)} tracks, in car {found['car']}")
    for row in found["tracks"]:
        if (league := row["league"]) and not row["reverse"]:
            total, top = row["median_total_s"] or float("inf"), league["top_1_percent_s"]
            is_latest = (
                league["month"] == LATEST[row["track"]].month and league["car"] == found["car"]
            )
            name = f"{'*' if is_latest else ' '} {row['track']}"
            print(f"  {name:<28}{total:7.2f} s, top 1% {top:6.2f} s  {league['standing']}")


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def account(file, stages):
    """Each is trained on from one stage to the next."""
    for name, words in (
        ("Progress alone, on the track", ("--track", file)),
        ("The playbook, on the track", ("--track", file, "--template", "playbook")),
        ("The generalist", ("--track", "generated")),
    ):
        spent, words = 0.0, (*words, "--car", LATEST[file.stem].car)
        for before, steps in zip([0, *stages], stages, strict=False):
            started = processor_seconds()
            run = hairpin("train", *words, "--steps", steps - before)
            spent, words = spent + processor_seconds() - started, ("--resume", run["run"])
            total = hairpin("eval", run["run"], "--track", file)["median_total_s"] or float("inf")
            print(
                f"{name:<30}{run['steps']:>12,} steps {spent:6.0f} core-seconds {total:7.2f} s",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", type=Path, help="A folder of DeepRacer's .npy files")
    parser.add_argument(
        "--runs", nargs="*", default=["generalist", "generalist-v4", "generalist-camera"]
    )
    parser.add_argument("--account", metavar="TRACK", help="Train three ways for this league track")
    parser.add_argument("--stages", type=int, nargs="+", default=[1_000_000, 4_000_000, 12_000_000])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
        for run in args.runs:
            standing(run, args.tracks)
        if args.account:
            account(args.tracks / f"{args.account}.npy", args.stages)
