"""The app's speed as a terminal sees it, through a real pty. Needs Linux or macOS."""

import json
import random
import tempfile

from common import (
    Table,
    hairpin,
    median,
    ratio,
)
from terminal import MOVING_CAR, SYNCHRONISED_OUTPUT_WORKS, Terminal

from agents.runs.run import latest_run

SIZE = (160, 48)


def last_metrics():
    return json.loads((latest_run().folder / "metrics.jsonl").read_text().splitlines()[-1])


def visit(track, seed):
    found = {"headless": hairpin("train", "--track", track, "--seconds", 10, "--seed", seed)}
    terminal = Terminal(SIZE, ["--track", track])
    found["paint"] = terminal.seconds_until("▀".encode())
    terminal.type(SYNCHRONISED_OUTPUT_WORKS)
    terminal.read(1)
    found["moving"] = terminal.seconds_until(MOVING_CAR, b"t")
    terminal.read(2)
    for name, key in (("whole", b""), ("chase", b"c")):
        terminal.type(key)
        found[name] = terminal.frames_per_second(4, terminal.draws_the_circuit)

    terminal.type(b"cf")
    terminal.read(4)
    before = last_metrics()
    found["flat fps"] = terminal.frames_per_second(10, terminal.draws_the_circuit)
    after = last_metrics()
    found["flat"] = (after["steps"] - before["steps"]) / (after["seconds"] - before["seconds"])
    found["memory"] = terminal.megabytes()
    found["keys"] = []
    for _ in range(15):
        terminal.read(random.uniform(0.2, 0.4))
        found["keys"].append(1000 * terminal.seconds_until(b"paused", b" "))
        found["keys"].append(1000 * terminal.seconds_until(b"flat out", b" "))
    terminal.close()
    return found


def first_time_ever(track):
    with tempfile.TemporaryDirectory() as cache:
        terminal = Terminal(SIZE, ["--track", track], XDG_CACHE_HOME=cache)
        terminal.seconds_until("▀".encode())
        seconds = terminal.seconds_until(MOVING_CAR, b"t")
        terminal.close()
    return seconds


def app(setup):
    track = setup.track("Albert")
    visits = [visit(track, seed) for seed in setup.seeds]
    found = {key: [each[key] for each in visits] for key in visits[0]}
    keys = [latency for latencies in found["keys"] for latency in latencies]
    table = Table("", "")
    table.add("First paint", median(found["paint"], "s"))
    table.add("From pressing Train to a moving car", median(found["moving"], "s"))
    table.add(
        "The same, the first time ever", median((first_time_ever(track) for _ in visits), "s")
    )
    rates = "; ".join(median(found[view]) for view in ("whole", "chase", "flat fps"))
    table.add("Frames a second: whole circuit; chasing; flat out", rates)
    answers = f"{median(keys)}; {median([max(keys)], 'ms')}"
    table.add(f"A key's answer while flat out: median; worst of {len(keys)}", answers)
    headless = [run["steps_per_second"] for run in found["headless"]]
    table.add("Flat out, beside `hairpin train`", ratio(found["flat"], headless))
    table.add("Resident memory of all its processes", median(found["memory"], "MB"))
    return table
