import numpy as np
import pytest

from tracks.formats import npy_bytes
from tracks.library import load_track


async def test_home_replays_a_lap_that_stays_on_its_circuit(open_app):
    async with open_app() as user:
        await user.until("starter on Lakeside")
        first = user.text
        await user.until(lambda: user.text != first)
        lap, track = user.screen._lap, load_track("Lakeside")
        assert np.linalg.norm(lap[:, None, :2] - track.centre, axis=2).min(axis=1).max() < 0.7


@pytest.mark.parametrize(
    ("key", "place"),
    [
        ("c", "Tracks"),
        ("l", "GridLab"),
        ("g", "Garage"),
        ("d", "Drive"),
        ("t", "Train"),
        ("n", "Line"),
        ("r", "Runs"),
    ],
)
async def test_each_screen_is_one_key_away_has_help_and_takes_any_size(open_app, key, place):
    async with open_app() as user:
        await user.press(key, "question_mark")
        await user.until("esc close")
        await user.press("escape")
        for size in ((160, 48), (20, 6), (1, 1), (80, 24)):
            await user.pilot.resize_terminal(*size)
            await user.pilot.pause(0.25)
        assert user.place == place
        await user.press("escape")
        assert user.place == "Home"


async def test_the_mouse_and_the_palette_lead_to_the_same_places(open_app):
    async with open_app() as user:
        await user.until("Garage")
        await user.pilot.pause()
        assert await user.pilot.click(user.screen.query("Button")[1], offset=(3, 0))
        await user.until(lambda: user.place == "Garage")
        await user.press("escape", "ctrl+p", *"circuits")
        await user.until("Choose, fetch or generate")
        await user.press("enter")
        await user.until(lambda: user.place == "Tracks")


async def test_choosing_a_track_by_its_preview(open_app):
    async with open_app() as user:
        await user.press("c", "slash", *"switch", "enter")
        await user.until("m long · 0.90 m wide · hard")
        await user.press("enter")
        await user.until("starter on Switchback")


async def test_generating_and_importing(open_app, tmp_path):
    file = tmp_path / "[b]ean.npy"
    file.write_bytes(npy_bytes(load_track("Bean")))
    async with open_app() as user:
        await user.press("c", "g", "enter")
        await user.until("starter on generated-")
        await user.press("c", "i", *"x.npy", "enter")
        await user.until("No such file")
        user.screen.query_one("Input").value = f"'{file}'"
        await user.press("enter")
        await user.until("26.5 m long")
        await user.press("enter")
        await user.until("starter on [b]ean")


async def test_a_public_track_is_downloaded_on_enter(open_app, track_server):
    async with open_app() as user:
        await user.press("c", "slash", *"monaco", "enter", "enter")
        await user.until("Could not download")
        await user.press("slash", *"albert", "enter")
        await user.until("Enter downloads it")
        await user.press("enter")
        await user.until("26.5 m long")
        await user.press("d")
        await user.until("Drive · Albert")
