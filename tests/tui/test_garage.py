import json
import shlex
import sys
from contextlib import nullcontext

from agents.garage.loading import load_model
from agents.garage.model import new_model
from agents.rewards import template_source


async def test_editing_actions(open_app, home):
    async with open_app() as user:
        await user.press("g", "enter", *"abc", "enter")
        await user.until("valid number")
        await user.press("ctrl+u", *"-45", "enter", "right", "plus", "a", "down", "x")
        await user.until("2 will be clipped")
        await user.press("ctrl+s")
    first, copy, third, *_ = load_model(home / "models" / "starter").actions
    assert (first.steering_angle, first.speed) == (-45, 1.4) and copy == first
    assert third == new_model().actions[2]


async def test_ranges_sac_a_camera_and_bots(open_app, home):
    async with open_app() as user:
        await user.press("g", "c", "right", "enter", "ctrl+u", "9", "enter")
        await user.until("low less than its high")
        await user.press("ctrl+u", "2", "enter", "c")
        await user.until("17 actions")
        await user.press("f4", "down", "right", *["down"] * 3, "right", "ctrl+s")
        await user.until("clipped_ppo")
        await user.press("f2", "c", "f5", "left", "ctrl+s")
    model = load_model(home / "models" / "starter")
    assert str(model.actions) == "-30° to 30° at 2 to 4 m/s"
    assert model.values("model_metadata.json")["action_space_type"] == "continuous"
    assert (model.metadata.training_algorithm, model.uses_rays) == ("sac", False)
    assert model.own_settings == {"race_type": "HEAD_TO_BOT"}


async def test_the_grid_generator(open_app):
    async with open_app() as user:
        await user.press("g", "g", *"20", "down", "3", "enter")
        await user.until("9 actions")
        assert "20° left" in user.text and "unsaved" in user.text


async def test_the_settings_form_explains_checks_and_saves(open_app, tmp_path):
    new_model().with_settings({"num_epochs": 5, "pretrained": "no"}).save(tmp_path / "m")
    async with open_app(tmp_path / "m") as user:
        await user.press("g", "f4", "left", *["down"] * 5)
        await user.until("Learning rate")
        await user.press("7")
        await user.until("less than or equal to 1")
        await user.press("ctrl+s", *"e-4", "ctrl+s")
    saved = json.loads((tmp_path / "m" / "hyperparameters.json").read_text())
    assert saved == {"num_epochs": 5, "pretrained": "no", "lr": 7e-4}
    assert load_model(tmp_path / "m").car == "v4"


async def test_unsaved_edits_are_never_dropped_unasked(open_app, home):
    async with open_app() as user:
        await user.press("g", "x", "ctrl+q")
        await user.until("unsaved changes")
        await user.press("escape", "escape", "down", "enter")
        assert user.place == "Home" and not (home / "models").exists()
        await user.press("g", "x", "escape", "enter")
        assert user.place == "Home"
        assert len(load_model(home / "models" / "starter").actions) == 16


async def test_errors_show_on_their_line(open_app):
    async with open_app() as user:
        await user.press("g", "f3", *["down"] * 5, *"1/0)")
        await user.until("line 6: SyntaxError")
        await user.press("backspace", "ctrl+r")
        await user.until("line 6: ZeroDivisionError")
        assert user.screen.query_one("CodeArea").get_line(5).spans


async def test_templates_reference_and_check(open_app):
    async with open_app() as user:
        await user.press("g", "f3", "ctrl+n", "down", "enter", "ctrl+l")
        area = user.screen.query_one("CodeArea")
        assert area.text == template_source("centre-line") and area.is_syntax_aware
        await user.until("heading float")
        await user.press("ctrl+r")
        await user.until("It runs on Lakeside")
        await user.press("ctrl+z")
        assert area.text == template_source("starter")


async def test_an_outside_editor(open_app, monkeypatch):
    append = "import sys; open(sys.argv[1], 'a').write('# outside')"
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", append]))
    async with open_app() as user:
        monkeypatch.setattr(user.app, "suspend", nullcontext)
        await user.press("g", "f3", "ctrl+g")
        assert user.screen.query_one("CodeArea").text.endswith("# outside")
        monkeypatch.setenv("VISUAL", "no-such-editor")
        await user.press("ctrl+g")
        await user.until("Could not run no-such-editor")


async def test_a_lone_reward_file_is_saved_to_itself(open_app, tmp_path):
    (tmp_path / "idea.py").write_text("x = 1")
    (tmp_path / "reward_function.py").write_text("# another")
    async with open_app() as user:
        await user.press("g", "ctrl+o")
        user.screen.query_one("Input").value = str(tmp_path / "idea.py")
        await user.press("enter")
        await user.until("Garage · idea")
        await user.press("f3", "y", "ctrl+s")
    assert (tmp_path / "idea.py").read_text() == "yx = 1"
    assert (tmp_path / "reward_function.py").read_text() == "# another"


async def test_undoing_and_redoing_an_edit_that_takes_the_scrollbar_away(open_app):
    async with open_app() as user:
        await user.press("g", "f3")
        area = user.screen.query_one("CodeArea")
        area.text = "short"
        area.insert(long := "line\n" * 99)
        await user.press("ctrl+z")
        assert area.text == "short"
        await user.press("ctrl+y")
        assert area.text == long + "short"
        area.history.checkpoint()
        area.clear()
        await user.press("ctrl+z", "ctrl+y")
        assert area.text == ""
