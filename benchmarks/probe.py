"""How often the probe's verdict foretells what training does, and how long the probe takes."""

import numpy as np
from common import (
    Table,
    hairpin,
    model_with,
)
from probe_rewards import FLAWED, HELD_OUT, SOUND, source_of

from agents.runs.reels import episodes_in, read_reel, reel_files
from agents.runs.run import open_run
from sim.race.rules import Status

STEPS = 2_500_000
SLOW, FULL_LOCK, WHEELS_OFF = 1.35, 0.9, 0.4


def behaviour(run, line_seconds):
    """What the last training episodes do. Returns its names, and the figures behind them."""
    reels = reel_files(open_run(run).reels)
    episodes = [
        e for file in reels[-max(len(reels) // 8, 2) :] for e in episodes_in(read_reel(file))
    ]
    steps = np.concatenate(episodes)
    progress = np.mean([episode["progress"][-1] for episode in episodes])
    laps = [e["race_time"][-1] for e in episodes if e["status"][-1] == Status.LAP_COMPLETE]
    seconds = sum(episode["race_time"][-1] for episode in episodes)
    slowness = seconds / max(progress * len(episodes) / 100, 1e-9) / line_seconds
    lock = np.mean(np.abs(steps["steering_angle"]) >= 30)
    wheels_off = 1 - steps["all_wheels_on_track"].mean()
    names = {"leaves", "learns nothing"} if progress < 50 else set()
    if wheels_off > WHEELS_OFF and progress >= 10:
        names.add("cuts")
    if progress >= 50 and slowness > SLOW:
        names.add("crawls")
    if progress >= 50 and lock > FULL_LOCK:
        names.add("zig-zags")
    figures = f"{progress:.0f}% of a lap, {slowness:.2f}x the line's time, {len(laps)} laps"
    figures += f", {lock:.0%} at full lock, {wheels_off:.0%} with a wheel off"
    return names or {"races"}, figures


def outcomes(track, car):
    """For each reward: whether the verdict foretold if it races, and a class that it fell in."""
    line_seconds, found = hairpin("line", track, "--car", car)["lap_s"], {}
    for name, body in (FLAWED | SOUND | HELD_OUT).items():
        model = model_with("--track", track, "--car", car, reward=source_of(body))
        outlook = hairpin("probe", model)["outlook"]
        names, figures = behaviour(hairpin("train", model, "--steps", STEPS)["run"], line_seconds)
        found[name] = (outlook == "races") == ("races" in names), outlook in names
        if not all(found[name]):
            print(f"{name}: said {outlook}; {sorted(names)}, {figures}", flush=True)
    return found


def probe(setup):
    table = Table(
        "The verdict foretold", "Whether it races", "A class that it fell in", note="One seed."
    )

    def add(name, results):
        table.add(
            name, *(f"{sum(column)} of {len(column)}" for column in zip(*results, strict=True))
        )

    held_out = []
    for name, track, car in (
        ("Lakeside", "Lakeside", "v5"),
        ("reInvent2019_track", setup.track("reInvent2019_track"), "v4"),
    ):
        add(f"{name}, car {car}", (found := outcomes(track, car)).values())
        held_out += [found[name] for name in HELD_OUT]
    add(f"Only the {len(HELD_OUT)} rewards that played no part in setting its rules", held_out)
    return table
