import math
from collections import deque

import numpy as np
import pytest
from textual import events

from sim.race.cars import CARS
from tracks.library import load_track
from tui.game import held_keys
from tui.game.controls import Controls
from tui.game.time_trial import TimeTrial

FRAME = 1 / 30


def test_in_a_plain_terminal_the_throttle_latches_and_steering_is_a_pulse():
    controls = Controls(CARS["v5"])
    for now, key in enumerate(["up", "w", "up", "down", "left"]):
        controls.press(key, latched=True, now=now)
    steering, speeds = zip(*(controls.step(1.0, None) for _ in range(20)), strict=True)
    assert set(speeds) == {0.8}
    assert steering[1] > 15 and 0 <= steering[-1] < 1


def test_a_held_throttle_in_a_plain_terminal_rises_gently():
    controls = Controls(CARS["v5"])
    for repeat in range(16):
        controls.press("up", latched=True, now=repeat * FRAME)
    assert controls.speed == pytest.approx(0.4 + 1.8 * 0.5, abs=0.01)


def test_held_keys_work_for_as_long_as_they_are_down():
    controls = Controls(CARS["v5"])
    *_, (steering, speed) = (controls.step(1.0, {"up", "d"}) for _ in range(15))
    assert steering < -20 and speed == pytest.approx(1.8)
    *_, (steering, speed) = (controls.step(1.0, set()) for _ in range(15))
    assert abs(steering) < 0.1 and speed == pytest.approx(1.1, abs=1e-3)


@pytest.mark.parametrize(
    ("press", "repeat", "release", "key"),
    [
        ("\x1b[119;;119u", "\x1b[119;1:2;119u", "\x1b[119;2:3u", "w"),
        ("\x1b[A", "\x1b[1;1:2A", "\x1b[1;1:3A", "up"),
    ],
)
def test_the_kitty_protocols_releases(monkeypatch, press, repeat, release, key):
    monkeypatch.setattr(held_keys, "releases_seen", False)
    monkeypatch.setattr(held_keys, "held", set())
    parser = held_keys.ReleaseParser()
    assert [event.key for event in parser.feed(press + repeat)] == [key, key]
    assert held_keys.held == {key} and not held_keys.releases_seen
    assert not [event for event in parser.feed(release) if isinstance(event, events.Key)]
    assert not held_keys.held and held_keys.releases_seen


@pytest.mark.parametrize("first_repeat", [0.19, 0.4], ids=["tapping", "holding"])
def test_a_slow_human_laps_cleanly_with_a_plain_terminals_keys(first_repeat):
    track = load_track("Lakeside")
    trial = TimeTrial(track, CARS["v5"], reverse=False)
    trial.controls.speed = 1.2
    seen, held, since = deque(maxlen=8), None, 0.0  # a reaction time of a quarter of a second
    for now in np.arange(0, 40, FRAME):
        seen.append((*trial.pose(), trial.car["yaw_rate"], trial.car["station"]))
        x, y, yaw, yaw_rate, station = seen[0]
        aim_x, aim_y = track.sample(track.centre, np.array([station + 1.2]))[0]
        bearing = math.atan2(aim_y - y - 0.3 * math.sin(yaw), aim_x - x - 0.3 * math.cos(yaw))
        error = math.remainder(bearing - yaw - 0.28 * yaw_rate, math.tau)
        wanted = "left" if error > 0.15 else "right" if error < -0.15 else None
        is_new = wanted != held and now - since >= 0.1
        if is_new or (first_repeat < 0.2 and now - since > first_repeat):
            held, since = wanted, now
        if held and (since == now or now - since > first_repeat):
            trial.controls.press(held, latched=True, now=now)
        trial.advance(FRAME, None)
    assert len(trial.lap_times) == 1 and trial.car["resets"] == 0


async def test_driving_shows_speed_penalty_and_lap_times(open_app):
    async with open_app(track="Oval") as user:
        await user.press("d")
        await user.until("Press ↑")
        assert "latched throttle" in user.text
        trial = user.screen.trial
        await user.press(*["up"] * 12)
        await user.until(lambda: trial.car["velocity"] > 0.5)
        await user.until("Off the road")
        trial.lap_times += [21.5, 19.25, 20.0]
        await user.until("last 20.00   best 19.25")
        await user.press("c", "r")
        await user.until("last –   best 19.25")
        await user.press("v", "p")
        await user.until("Paused")
        assert user.screen.trial.car["is_reversed"] and "best –" in user.text
