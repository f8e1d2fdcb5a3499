"""The app's speed as a terminal sees it, through a real pty. Needs Linux or macOS."""

import argparse
import json
import os
import random
import re
import tempfile
from pathlib import Path

import psutil
from common import SEEDS, hairpin, show
from terminal import SYNCHRONISED_OUTPUT_WORKS, Terminal

MOVING_CAR = rb"(0\.[1-9]|[1-9]\.\d) m/s"
CIRCUIT_ROW = re.compile(rb"\x1b\[(\d|[12]\d);1H")
"""The left edge of the upper rows, where nothing but the circuit is drawn."""


def draws_the_circuit(update):
    return any(row != b"1" for row in CIRCUIT_ROW.findall(update))


def megabytes(terminal):
    app = psutil.Process(terminal.process.pid)
    return sum(p.memory_info().rss for p in (app, *app.children(recursive=True))) / 1e6


def last_metrics():
    run = max((Path(os.environ["HAIRPIN_HOME"]) / "runs").iterdir())
    return json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])


def visit(size, track, seed):
    found = {"headless": hairpin("train", "--track", track, "--seconds", 10, "--seed", seed)}
    terminal = Terminal(size, ["--track", track])
    found["paint"] = terminal.seconds_until("▀".encode())
    terminal.type(SYNCHRONISED_OUTPUT_WORKS)
    terminal.read(1)
    found["moving"] = terminal.seconds_until(MOVING_CAR, b"t")
    terminal.read(2)
    for name, key in (("whole", b""), ("chase", b"c")):
        terminal.type(key)
        found[name] = terminal.frames_per_second(4, draws_the_circuit)

    terminal.type(b"cf")
    terminal.read(4)
    before = last_metrics()
    found["flat fps"] = terminal.frames_per_second(10, draws_the_circuit)
    after = last_metrics()
    found["flat"] = (after["steps"] - before["steps"]) / (after["seconds"] - before["seconds"])
    found["memory"] = megabytes(terminal)
    found["keys"] = []
    for _ in range(15):
        terminal.read(random.uniform(0.2, 0.4))
        found["keys"].append(1000 * terminal.seconds_until(b"paused", b" "))
        found["keys"].append(1000 * terminal.seconds_until(b"flat out", b" "))
    terminal.close()
    return found


def first_time_ever(size, track):
    with tempfile.TemporaryDirectory() as cache:
        terminal = Terminal(size, ["--track", track], XDG_CACHE_HOME=cache)
        terminal.seconds_until("▀".encode())
        seconds = terminal.seconds_until(MOVING_CAR, b"t")
        terminal.close()
    return seconds


def main(size, track):
    visits = [visit(size, track, seed) for seed in SEEDS]
    found = {key: [each[key] for each in visits] for key in visits[0]}
    keys = sorted(latency for latencies in found["keys"] for latency in latencies)
    show("First paint", found["paint"], ".2f", "s")
    show("From pressing Train to a moving car", found["moving"], ".2f", "s")
    show("    with nothing compiled yet", [first_time_ever(size, track) for _ in SEEDS], ".2f", "s")
    show("Whole circuit", found["whole"], ".1f", "frames/s")
    show("Chasing a car", found["chase"], ".1f", "frames/s")
    show("Whole circuit, flat out", found["flat fps"], ".1f", "frames/s")
    show("A key's answer, flat out", keys, ".0f", "ms")
    print(f"    95th percentile: {keys[int(0.95 * len(keys))]:.0f} ms")
    headless = show("Headless", [r["steps_per_second"] for r in found["headless"]], unit="steps/s")
    in_app = show("Flat out in the app", found["flat"], unit="steps/s")
    print(f"    {in_app / headless:.0%} of headless")
    show("Resident memory of all processes", found["memory"], unit="MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("track", nargs="?", default="Lakeside")
    parser.add_argument("--size", default="160x48", help="At least 120x34.")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
        main(tuple(map(int, args.size.split("x"))), args.track)
