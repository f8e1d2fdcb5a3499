"""The starter model's three-lap totals beside those of real league winners."""

import statistics
from itertools import pairwise

from common import (
    Table,
    hairpin,
    total,
)

from agents.racing.league import RACES

LATEST = {race.track: race for race in sorted(RACES, key=lambda race: race.month)}
STAGES = (60, 150)


def league(setup):
    table = Table("Track", "Car", "Winner", *(f"After {seconds} s" for seconds in STAGES))
    for name, race in LATEST.items():
        totals = []
        for seed in setup.seeds:
            words = "--track", setup.track(name), "--car", race.car, "--seed", seed
            totals.append([])
            for before, seconds in pairwise([0, *STAGES]):
                run = hairpin("train", *words, "--seconds", seconds - before)
                totals[-1].append(total(run))
                words = "--resume", run["run"]
        gaps = (statistics.median(stage) / race.winner_s - 1 for stage in zip(*totals, strict=True))
        table.add(name, race.car, f"{race.winner_s:.2f} s", *(f"{gap:+.1%}" for gap in gaps))
    return table
