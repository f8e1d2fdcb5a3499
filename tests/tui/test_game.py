import pytest
from career_solutions import SOLUTIONS
from PIL import Image

from agents.career import progress
from agents.racing.plan import Player
from tracks.library import load_track
from tui.game import session
from tui.screens.results import Results


@pytest.fixture
def hurried(monkeypatch):
    monkeypatch.setattr(session, "BEAT_SECONDS", 0.01)
    monkeypatch.setattr(session, "SLOW_RATE", 15)


async def test_a_race_from_the_grid_to_its_results_replay_gif_and_records(
    open_app, hurried, tmp_path
):
    async with open_app(track="Oval") as user:
        await user.press("v", "x", "a", "enter")
        await user.until("Your ghost")
        await user.press("tab", "1", "down", "right", "down", "down", *"[b]me", "enter")
        await user.until("to go")
        await user.until(lambda: "Rookie" in user.text and "latched" in user.text)
        await user.press("o")
        await user.until("no display")
        await user.until("to go")
        await user.press("3", *["up"] * 30)
        await user.until("Results")
        assert "[b]me" in user.text and "steering, braking, slow" in user.text
        await user.press("b")
        await user.until("Set on")
        assert "[b]me" in user.text and "Rookie" not in user.text
        await user.press("escape", "p", "n", "c", "plus", "plus", "plus", "g")
        await user.until("A new file")
        user.screen.query_one("Input").value = str(tmp_path / "it.gif")
        await user.press("enter")
        await user.until("Saved")
        assert Image.open(tmp_path / "it.gif").n_frames > 20
        await user.press("escape", "r")
        await user.until("to go")
        await user.until("Your ghost")
        await user.press("v")
        await user.until("reversed")


async def test_teach_from_the_results_then_race_the_pupil(open_app, make_plan, race):
    async with open_app() as user:
        user.app.push_screen(Results(race(make_plan(Player("You"))), came_from=user.screen))
        await user.until("Teach a car")
        await user.press("t")
        await user.until("First clean lap at 0:00")
        await user.press("space", "d")
        await user.until("to go")
        await user.until("■ starter")


async def test_a_grid_challenge_keeps_its_work_and_its_medal(open_app, monkeypatch):
    monkeypatch.setattr("tui.career.grid_challenge.SHOW_SECONDS", 0.1)
    async with open_app() as user:
        await user.press("p", "down", "down", "h")
        await user.until("stumble")
        await user.press("enter", "ctrl+t")
        await user.until("No medal yet")
        await user.press(*".8", "down", *".8", "ctrl+t")
        await user.until("Gold!")
        await user.press("escape")
        await user.until("3 of 36")
        await user.press("down", "down", "enter")
        assert user.screen.work() == SOLUTIONS["far-prize"]
        await user.press("f3", "down", "enter")
        await user.until(lambda: user.screen.work() == {"epsilon": 0, "gamma": 0.1})


async def test_a_training_challenge_reports_a_fault_then_awards_a_medal(open_app, monkeypatch):
    monkeypatch.setattr("tui.career.training_challenge.SHOW_SECONDS", 0.01)
    async with open_app() as user:
        await user.press("p", "down", "down", "down", "enter")
        area = user.screen.editor.area
        area.text = "def reward_function(params:"
        await user.press("ctrl+t")
        await user.until("That does not run")
        area.text = SOLUTIONS["off-road"]
        await user.press("ctrl+t")
        await user.until("Gold!")
        await user.press("f4")
        assert user.place == "Replay" and progress.bests()["off-road"].score == 0


async def test_drawing_with_keys_and_mouse(open_app, tmp_path):
    async with open_app() as user:
        await user.press("e", "n", "n", *["shift+down"] * 7)
        await user.until("crosses itself")
        await user.press("ctrl+s")
        assert user.place == "CircuitEditor"
        await user.press(*"u" * 7, "plus", "a", "right_square_bracket")
        await user.until("1.15 m wide")
        editor, before = user.screen, user.screen.drawing
        await user.pilot.mouse_down("Canvas", offset=(40, 17))
        for row in (18, 19):
            await user.pilot.hover("Canvas", offset=(42, row))
        await user.pilot.mouse_up("Canvas", offset=(42, 19))
        assert len(editor.drawing.corners) == 7 and editor.drawing.points[editor.selected][1] < -0.5
        await user.press("u")
        assert editor.drawing == before
        await user.press("ctrl+s", "enter")
        assert load_track("My circuit").digest == before.track.digest
        await user.press("d")
        await user.until("to go")
        assert "My circuit" in user.text


@pytest.mark.parametrize("key", "dvpbe")
async def test_help_lists_every_key_of_the_games_pages(open_app, key):
    async with open_app(size=(100, 60)) as user:
        await user.press(key)
        bindings = [
            a.binding for a in user.screen.active_bindings.values() if a.node is user.screen
        ]
        await user.press("question_mark")
        listed = {
            b.action.partition("(")[0] for b in bindings if b.tooltip and b.tooltip in user.text
        }
        unlisted = {
            b.action.partition("(")[0]
            for b in bindings
            if not b.action.startswith(("app.", "screen."))
        } - listed
        assert unlisted == {"back"}
