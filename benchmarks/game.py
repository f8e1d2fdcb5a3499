"""Frames a second and processor time in a race of eight: in a terminal, and in a window."""

import argparse
import os
import tempfile
import time
from io import BytesIO
from unittest import mock

import psutil
from common import SEEDS, hairpin, show
from terminal import ARROWS, SYNCHRONISED_OUTPUT_WORKS, Terminal

from agents.processes.worker import Channel
from agents.racing.checkpoints import checkpoint_names
from agents.racing.choices import change_preferences
from agents.racing.entries import plan_race
from agents.racing.plan import Player
from agents.runs.run import open_run

SECONDS = 6
CAMERAS = ("chase", "cockpit", "overhead")


def processor_seconds(pid):
    process = psutil.Process(pid)
    return sum(sum(p.cpu_times()[:2]) for p in (process, *process.children(recursive=True)))


def in_a_terminal(size, track, rivals):
    """The assists drive. For each camera: frames a second, and the share of a core."""
    against = [word for rival in rivals for word in ("--against", rival)]
    terminal = Terminal(size, ["drive", track, "--collisions", "--laps", 9, *against])
    terminal.read(60, b"to go")
    terminal.type(SYNCHRONISED_OUTPUT_WORKS)
    found = {}
    for camera in CAMERAS:
        terminal.type(b"r")
        for _ in range(12):
            terminal.read(0.15)
            terminal.type(ARROWS["up"])
        before = processor_seconds(terminal.process.pid)
        rate = terminal.frames_per_second(SECONDS, lambda update: "▀".encode() in update)
        found[camera] = rate, (processor_seconds(terminal.process.pid) - before) / SECONDS
        terminal.type(b"c")
    terminal.close()
    return found


def in_a_window(track, rivals):
    import pygame

    from tui.window.race import serve

    flips, rates = [], {}

    def play():
        time.sleep(3)
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_UP, unicode=""))
        time.sleep(2)
        for camera in CAMERAS:
            time.sleep(0.5)
            before = len(flips)
            time.sleep(SECONDS)
            rates[camera] = (len(flips) - before) / SECONDS
            pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_c, unicode="c"))
        raise EOFError  # as when the window's owner hangs up

    flip, plan = (
        pygame.display.flip,
        plan_race(rivals, [Player("You")], track, None, {"laps": 9, "collisions": True}),
    )
    with mock.patch("pygame.display.flip", lambda: flips.append(flip())):
        serve(Channel(mock.Mock(), BytesIO()), plan)
    return rates


def main(size, track):
    run = hairpin("train", "--track", track, "--steps", 3_000_000)["run"]
    rivals = [f"{run}:{name}" for name in checkpoint_names(open_run(run))[-5:]] + ["hard", "medium"]
    change_preferences(guide=True)
    visits = [in_a_terminal(size, track, rivals) for _ in SEEDS]
    for camera in CAMERAS:
        show(f"Terminal, {camera}", [visit[camera][0] for visit in visits], ".1f", "frames/s")
        show("    all processes", [visit[camera][1] for visit in visits], ".2f", "cores")
    started = time.perf_counter()
    hairpin("race", run, "--generations")
    print(f"A generations race, headless, with start-up: {time.perf_counter() - started:.2f} s")
    if os.environ.get("DISPLAY"):
        for camera, rate in in_a_window(track, rivals).items():
            print(f"Window, {camera}: {rate:.1f} frames/s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("track", nargs="?", default="Lakeside")
    parser.add_argument("--size", default="200x55")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
        main(tuple(map(int, args.size.split("x"))), args.track)
