"""A scripted newcomer drives the app through a real pty.

It sees only the picture, a quarter of a second late, and has only a plain terminal's keys: one at a
time, repeated after a delay, with no releases. It never brakes. After leaving the road it restarts,
and sets the throttle lower.
"""

import math
import random
import re
import time
from collections import deque

import numpy as np
from common import Table
from terminal import ARROWS, END_UPDATE, SYNCHRONISED_OUTPUT_WORKS, Glass, Terminal

from agents.racing.choices import change_preferences
from sim.render.chase import Chase

REACTION, REPEAT_GAP = 0.25, 1 / 30
QUICKEST_TAPS, SHORTEST_HOLD = 0.16, 0.09
LOOK_AHEAD, ANTICIPATION, INDIFFERENCE = 1.3, 0.3, 0.12
"""Metres; seconds by which it extrapolates; and the radians of error that it lets pass."""
THROTTLE_PRESSES = (10, 5, 3)
"""In its first, second and third try."""
HABITS = {"taps": None, "holds, 250 ms": 0.25, "holds, 500 ms": 0.5, "holds, 660 ms": 0.66}
"""With the keyboard's delay before it repeats."""
ASSISTS = {
    "none": (False, False, False),
    "steering and braking": (True, True, False),
    "all three": (True, True, True),
}
SIZE = (80, 24)


def bearing_of_the_road(pixels):
    """In radians to the left, following the asphalt up the picture from the car."""
    height, width = pixels.shape
    red, green = pixels >> 16, pixels >> 8 & 255
    is_road = (green < 90) & (green < red + 14)
    horizon, columns = 0.2 * height, np.arange(width)
    focal = (height - horizon) * Chase.ZOOM
    low, high, bearing = width / 2 - 6, width / 2 + 6, 0.0
    for row in range(height - 1, int(horizon), -1):
        depth = Chase.EYE_HEIGHT * focal / (row + 0.5 - horizon)
        if depth > Chase.EYE_BEHIND + LOOK_AHEAD:
            break
        road = columns[is_road[row] & (columns >= low - 8) & (columns <= high + 8)]
        if len(road):
            low, high = road[0], road[-1]
            left = (width - 1 - low - high) / 2 * depth / focal
            bearing = math.atan2(left, max(depth - Chase.EYE_BEHIND, 0.5))
    return bearing


class Newcomer:
    def __init__(self, repeat_delay, presses, seed):
        self._repeat_delay, self._presses, self._luck = repeat_delay, presses, random.Random(seed)
        self._unseen, self._seen = deque(), deque(maxlen=5)
        self._held, self._free_at, self._repeats_at = None, 0.0, math.inf

    def look(self, now, pixels):
        self._unseen.append((now, bearing_of_the_road(pixels) + self._luck.gauss(0, 0.02)))

    def key(self, now):
        """What its terminal sends now, if anything."""
        while self._unseen and self._unseen[0][0] <= now - REACTION:
            self._seen.append(self._unseen.popleft())
        if now >= self._free_at:
            wanted = "up" if self._presses else self._wanted()
            taps = self._repeat_delay is None or wanted == "up"
            if wanted != self._held or (wanted and taps):
                self._presses -= wanted == "up"
                pause = QUICKEST_TAPS if taps else SHORTEST_HOLD
                self._free_at = now + pause * self._luck.uniform(1, 1.3) * bool(wanted or not taps)
                self._held, self._repeats_at = (
                    wanted,
                    math.inf if taps else now + self._repeat_delay,
                )
                return wanted
        if self._held and now >= self._repeats_at:
            self._repeats_at += REPEAT_GAP
            return self._held
        return None

    def _wanted(self):
        if len(self._seen) < 2:
            return None
        (then, before), (latest, error) = self._seen[0], self._seen[-1]
        error += ANTICIPATION * (error - before) / (latest - then)
        return "left" if error > INDIFFERENCE else "right" if error < -INDIFFERENCE else None


def pixels_on(glass):
    rows = []
    for y in range(1, glass.screen.lines - 3):
        cells = [glass.screen.buffer[y][x] for x in range(glass.screen.columns)]
        rows += [[c.fg if c.data == "▀" else c.bg for c in cells], [c.bg for c in cells]]
    return np.array([[int(c, 16) if c != "default" else 0 for c in row] for row in rows])


def first_clean_lap(track, repeat_delay, seed, laps=1):
    """The try and the time of the last of so many laps, or None after three tries."""
    words = ["drive", track, "--no-ghost", "--laps", laps + 1]
    terminal, glass, unread = Terminal(SIZE, words), Glass(SIZE), b""
    try:
        glass.feed(terminal.read(60, "▀".encode()))
        terminal.type(SYNCHRONISED_OUTPUT_WORKS)
        while "to go" not in glass.text:
            glass.feed(terminal.read(0.1))
        for attempt, presses in enumerate(THROTTLE_PRESSES, start=1):
            newcomer, started = Newcomer(repeat_delay, presses, seed + attempt), time.monotonic()
            while (now := time.monotonic() - started) < 1 or "Back in" not in glass.line(-2):
                if key := newcomer.key(now):
                    terminal.type(ARROWS[key])
                whole, end, unread = (unread + terminal.read(0.004)).rpartition(END_UPDATE)
                if end:
                    glass.feed(whole)
                    newcomer.look(now, pixels_on(glass))
                    if lap := re.search(rf"lap {laps + 1}/.*last (\d+\.\d+)", glass.line(0)):
                        return attempt, float(lap[1])
            terminal.type(b"r")
            unread += terminal.read(REACTION)
        return None
    finally:
        terminal.close()


def newcomer(setup):
    table = Table(
        "Track", "Assists", "Tries to a clean lap", "Its time", note="Once with each habit."
    )
    for track, name in (
        *(("Lakeside", name) for name in ASSISTS),
        ("Switchback", "steering and braking"),
    ):
        steering, braking, slow = ASSISTS[name]
        change_preferences(steering_assist=steering, braking_assist=braking, slow_time=slow)
        laps = [first_clean_lap(track, delay, seed=0) for delay in HABITS.values()]
        tries = ", ".join(str(lap[0]) if lap else "over 3" for lap in laps)
        times = sorted(lap[1] for lap in laps if lap)
        table.add(track, name, tries, (times and f"{times[0]:.1f} to {times[-1]:.1f} s") or "")
    return table
