import ctypes
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pygame
import pytest
from PIL import ImageGrab

from agents.racing.messages import Finished
from agents.racing.plan import Player
from agents.training import messages
from sim.render import palette
from tracks.track import from_centre_line
from tui.game.controls import Grip
from tui.window.gamepad import Gamepads
from tui.window.opening import NoDisplay, Opened, open_race_window


@pytest.fixture
def screen(monkeypatch):
    """A display of our own. Yields a function that works its keyboard."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb and xdotool are not installed")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1280x720x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
        yield lambda *words: subprocess.run(["xdotool", *words], check=True)
        server.terminate()


def wait_for_a_yellow_car():
    for _ in range(600):
        shot = ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).convert("RGB")
        if any(colour == palette.HERO and count > 50 for count, colour in shot.getcolors(10**6)):
            return
        time.sleep(0.1)
    pytest.fail("The window never showed the car.")


def test_with_no_display_it_says_so(make_plan):
    with open_race_window(make_plan(Player("me"))) as job:
        assert [type(message) for message in job] == [NoDisplay]


def test_a_held_key_drives_a_race_to_its_end(screen, make_plan):
    road = from_centre_line("drag", np.linspace((0, 0), (3, 0), 20), 0.5, 0.5)
    with open_race_window(make_plan(Player("me"), track=road)) as job:
        answers = iter(job)
        assert isinstance(next(answers), Opened)
        wait_for_a_yellow_car()
        screen("keydown", "Up")
        finished = next(answers)
        assert isinstance(finished, Finished) and finished.results[0].total_s < 3
        screen("keyup", "Up", "key", "Escape")
        assert not list(answers)


@pytest.mark.soak
def test_train_with_a_window_stops_when_it_closes(screen):
    command = [sys.executable, "-m", "hairpin", "train", "--window", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        wait_for_a_yellow_car()
        screen("key", "f", "sleep", "2", "key", "q")
        assert '"stopped_because": "stopped"' in process.communicate(timeout=60)[0]


async def test_trains_window_shares_its_pace(screen, open_app):
    async with open_app(track="Oval") as user:
        await user.press("t", "o")
        window = user.screen._window
        await user.until(lambda: user.screen.film.has_begun)
        await user.until(
            lambda: len(ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).getcolors(10**6)) > 500
        )
        screen("key", "f")
        await user.until(lambda: user.screen.pacing.pace == messages.FLAT_OUT)
        await user.press("o")
        await user.until(lambda: not window.running)


@pytest.mark.skipif(sys.platform != "linux", reason="It reaches SDL through pygame's own module")
def test_a_gamepad_plugged_in_late_steers_and_pauses(monkeypatch):
    monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
    monkeypatch.setenv("SDL_NO_SIGNAL_HANDLERS", "1")
    pygame.display.init()
    pads, actions, sdl = Gamepads(), [], ctypes.CDLL(pygame.base.__file__)

    def grip():
        for event in pygame.event.get():
            pads.notice(event, actions.append)
        return pads.joined_with(Grip())

    index = sdl.SDL_JoystickAttachVirtual(1, 6, 15, 0)  # SDL's own, with a gamepad's layout
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
    stick = ctypes.c_void_p(sdl.SDL_JoystickOpen(index))
    try:
        grip()
        for axis, value in ((0, -32768), (4, -32768), (5, 32767)):
            sdl.SDL_JoystickSetVirtualAxis(stick, axis, value)
        sdl.SDL_JoystickSetVirtualButton(stick, pygame.CONTROLLER_BUTTON_START, 1)
        assert grip() == (1, 1, 0) and actions == ["pause"]
        sdl.SDL_JoystickDetachVirtual(index)
        assert grip() == (0, 0, 0)
    finally:
        pygame.display.quit()
