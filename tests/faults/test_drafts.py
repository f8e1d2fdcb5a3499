"""Unsaved edits outlive the app. test_kills.py has one that is really killed."""

import pytest

from tui.screens.editor import Editor

GARAGE = ["plus", "a", "f3", *"#idea", "enter", "f4", "right", *["down"] * 5, *"bad", "f5", "right"]
EDITORS = {
    "Garage": (["g"], GARAGE),
    "CircuitEditor": (["e"], ["a", "up", "plus"]),
    "MapEditor": (["l", "d"], ["down", "w", "right", "h"]),
    "EditSnippet": (["l", "f"], [*"def broken("]),
}


async def go_to(user, place):
    for key in EDITORS[place][0]:
        await user.until(lambda: getattr(user.screen, "lab", True))
        await user.press(key)
    await user.until(lambda: any(isinstance(page, Editor) for page in user.app.screen_stack))


@pytest.mark.parametrize("place", EDITORS)
async def test_a_draft_lasts_until_it_is_discarded(open_app, home, place):
    async with open_app() as user:
        await go_to(user, place)
        await user.press(*EDITORS[place][1])
        assert user.place == place and user.screen.has_unsaved_edits
        edits = user.screen.edits()
    async with open_app() as user:
        await user.until("Unsaved edits were kept")
        await go_to(user, place)
        await user.until("never saved")
        await user.press("enter")
        await user.until(lambda: user.place == place and user.screen.edits() == edits)
        assert len(list(home.glob("drafts/*"))) == 1
        await user.press("escape", "down", "enter")
        await user.until(lambda: not list(home.glob("drafts/*")))


async def test_a_draft_leaves_alone_what_changed_on_disk_meanwhile(
    open_app, hairpin_here, tmp_path
):
    hairpin_here("new", model := tmp_path / "model")
    async with open_app(model) as user:
        await user.press("g", "x")
    (model / "reward_function.py").write_text("reward_function = len\n")
    async with open_app(model) as user:
        await user.press("g")
        await user.until("never saved")
        await user.press("enter", "ctrl+s")
        assert len(user.app.bench.model.actions) == 16
    assert (model / "reward_function.py").read_text() == "reward_function = len\n"


@pytest.mark.parametrize(
    ("place", "pattern"),
    [("CircuitEditor", "tracks/*.json"), ("MapEditor", "maps/*"), ("EditSnippet", "snippets/*")],
)
async def test_saving_keeps_what_another_app_had_saved(open_app, home, place, pattern):
    async def save():
        if place == "EditSnippet":
            user.screen.save_edits()
        else:
            await user.press("ctrl+s", "enter")

    async with open_app() as user:
        await go_to(user, place)
        await save()
        await user.press(*EDITORS[place][1][:2])
        await save()
        [file] = home.glob(pattern)
        assert not list(home.rglob("*.bak"))
        file.write_text("theirs")
        await save()
        await user.until("edited elsewhere")
    assert file.with_name(f"{file.name}.1.bak").read_text() == "theirs" != file.read_text()
