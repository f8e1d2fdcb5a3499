"""How often the probe's verdict foretells what training does, and how long the probe takes."""

import argparse
import os
import tempfile
import time

import numpy as np
from common import hairpin, model_with, show
from rewards import FLAWED, HELD_OUT, SOUND, source_of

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


def main(track, car):
    line_seconds = hairpin("line", track, "--car", car)["lap_s"]
    sound, exact, seconds = [], [], []
    for name, body in (FLAWED | SOUND | HELD_OUT).items():
        model = model_with("--track", track, "--car", car)
        (model / "reward_function.py").write_text(source_of(body))
        started = time.perf_counter()
        outlook = hairpin("probe", model)["outlook"]
        seconds.append(time.perf_counter() - started)
        names, figures = behaviour(hairpin("train", model, "--steps", STEPS)["run"], line_seconds)
        sound.append((outlook == "races") == ("races" in names))
        exact.append(outlook in names)
        print(
            f"{'✓' if exact[-1] else '✗'} {name}: said {outlook}; {sorted(names)}, {figures}",
            flush=True,
        )
    print(f"Sound or flawed: right for {sum(sound)} of {len(sound)}. Its kind too: {sum(exact)}.")
    show("hairpin probe, start-up included", seconds, ".2f", "s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("track")
    parser.add_argument("--car", default="v5")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
        main(args.track, args.car)
