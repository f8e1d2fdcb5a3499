"""The starter model's three-lap totals beside those of real league winners."""

import argparse
import csv
import os
import statistics
import tempfile
from pathlib import Path

from common import SEEDS, hairpin, total

LAST_YEAR_OF_V4 = 2021


def main(data, stages, seeds, only):
    races = csv.DictReader((data / "league.csv").read_text().splitlines())
    latest = {race["track"]: race for race in sorted(races, key=lambda race: race["month"])}
    print(f"{'Track':<26}Car  Winner", *(f"{f'After {seconds:g} s':>17}" for seconds in stages))
    for track in only or latest:
        race = latest[track]
        car = "v4" if int(race["month"][:4]) <= LAST_YEAR_OF_V4 else "v5"
        winner, totals = float(race["winner_total_s"]), []
        for seed in seeds:
            words = ("--track", data / "tracks" / f"{track}.npy", "--car", car, "--seed", seed)
            totals.append([])
            for before, seconds in zip([0, *stages], stages, strict=False):
                run = hairpin("train", *words, "--seconds", seconds - before)
                totals[-1].append(total(run))
                words = ("--resume", run["run"])
        medians = [statistics.median(stage) for stage in zip(*totals, strict=True)]
        cells = (f"{median:9.2f} {median / winner - 1:+7.1%}" for median in medians)
        print(f"{track:<26}{car}  {winner:7.2f}", *cells, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="A folder with league.csv and tracks/")
    parser.add_argument("--seconds", type=float, nargs="+", default=[60, 150])
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    parser.add_argument("--tracks", nargs="+", help="Only these")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
        main(args.data, args.seconds, args.seeds, args.tracks)
