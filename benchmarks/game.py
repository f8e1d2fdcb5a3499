"""Frames a second and processor time in a race of eight: in a terminal, and in a window."""

import os
import time
from io import BytesIO
from unittest import mock

from common import (
    Table,
    hairpin,
    median,
)
from terminal import ARROWS, SYNCHRONISED_OUTPUT_WORKS, Terminal

from agents.processes.worker import Channel
from agents.racing.checkpoints import checkpoint_names
from agents.racing.choices import change_preferences
from agents.racing.entries import plan_race
from agents.racing.plan import Player
from agents.runs.run import open_run

SECONDS = 6
CAMERAS = ("chase", "cockpit", "overhead")


def processor_seconds(terminal):
    return sum(sum(process.cpu_times()[:2]) for process in terminal.processes())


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
        before = processor_seconds(terminal)
        rate = terminal.frames_per_second(SECONDS, lambda update: "▀".encode() in update)
        found[camera] = rate, (processor_seconds(terminal) - before) / SECONDS
        terminal.type(b"c")
    terminal.close()
    return found


def in_a_window(track, rivals):
    import pygame

    from tui.window.race import serve

    flips, rates, channel = [], {}, Channel(BytesIO(), BytesIO())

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

    channel.receive = play
    flip, plan = (
        pygame.display.flip,
        plan_race(rivals, [Player("You")], track, None, {"laps": 9, "collisions": True}),
    )
    with mock.patch("pygame.display.flip", lambda: flips.append(flip())):
        serve(channel, plan)
    return rates


def game(setup):
    run = hairpin("train", "--steps", 3_000_000)["run"]
    rivals = [f"{run}:{name}" for name in checkpoint_names(open_run(run))[-5:]] + ["hard", "medium"]
    change_preferences(guide=True)
    visits = [in_a_terminal((200, 55), "Lakeside", rivals) for _ in setup.seeds]
    table = Table("", *map(str.title, CAMERAS))
    for index, name in enumerate(("Frames a second through a pty of 200x55", "Cores in use")):
        table.add(name, *(median(visit[camera][index] for visit in visits) for camera in CAMERAS))
    if os.environ.get("DISPLAY"):
        rates = in_a_window("Lakeside", rivals).values()
        table.add("Frames a second in the window, once", *(median([rate]) for rate in rates))
    return table
