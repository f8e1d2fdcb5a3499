"""Random keys, clicks and sizes on every screen."""

import asyncio
import random
import string
from pathlib import Path

import pytest
from rich.style import Style
from textual import events
from textual.geometry import Size
from textual.keys import _character_to_key, key_to_character
from textual.widgets import Input

from agents.career.challenges import CHALLENGES
from agents.career.tasks import GridWorld, Training
from agents.coach.probe import Question
from agents.racing.plan import BOTS, Player
from agents.tabular.curves import Contender
from agents.tabular.lab import Lab
from agents.tabular.settings import Tuning
from sim.grid.library import load_world
from tui.career.grid_challenge import GridChallenge
from tui.career.training_challenge import TrainingChallenge
from tui.lab.board import Board
from tui.screens.analyse import Analyse
from tui.screens.curves import Curves
from tui.screens.dialogs import Ask
from tui.screens.edit_reward import EditReward
from tui.screens.edit_snippet import EditSnippet
from tui.screens.map_editor import MapEditor, blank_map
from tui.screens.replay import Replay
from tui.screens.results import Results
from tui.sturdy_app import LEAST_SIZE, after_refresh

TEN_MINUTES = 3000
"""Events, at five a second."""
MOST_EVENTS_AWAY = 25
PLACES = [
    *("home", "tracks", "garage", "lab", "drive", "race", "records", "career", "compare", "draw"),
    *("runs", "line", "resume", "analyse", "replay", "results", "reward", "snippet", "map"),
    *("curves", "grid challenge", "car challenge"),
]
MOVES = "up down left right enter escape tab shift+tab space backspace delete home end pagedown"
SIZES = (80, 24), (160, 48), (1, 1), (5, 3), LEAST_SIZE, (300, 2), (2, 90), (250, 70)


def screen_for(place, app, run, finished, rng):
    world = load_world("dyna_maze")
    lab = Lab(world, [Contender("sarsa", Tuning())])

    def challenge(page, kind):
        chosen = rng.choice([c for c in CHALLENGES if isinstance(c.task, kind)])
        return page(chosen, chosen.task)

    makers = {
        "analyse": lambda: Analyse(None, run.folder),
        "replay": lambda: Replay(finished),
        "results": lambda: Results(finished),
        "reward": lambda: EditReward(
            Question(run.model, run.tracks[0], run.record.handling), "", len
        ),
        "snippet": lambda: EditSnippet(lab, lambda: world, lambda lab: None),
        "map": lambda: MapEditor(blank_map(), lambda grid: None),
        "curves": lambda: Curves(world, lab.contenders),
        "grid challenge": lambda: challenge(GridChallenge, GridWorld),
        "car challenge": lambda: challenge(TrainingChallenge, Training),
    }
    return makers[place]() if place in makers else app._screen_for(place)


def random_events(app, rng):
    luck, (width, height) = rng.random(), app.size
    if luck < (0.04 if width >= LEAST_SIZE[0] and height >= LEAST_SIZE[1] else 0.4):
        size = Size(*rng.choice([*SIZES, (rng.randint(1, 220), rng.randint(1, 70))]))
        app._driver._size = size
        return [events.Resize(size, size)]
    if luck < 0.25:
        button = rng.choice([1, 1, 1, 3])
        here, there = ((rng.randrange(width), rng.randrange(height)) for _ in range(2))
        kinds = rng.choice(
            [
                [(events.MouseDown, here), (events.MouseUp, here)],
                [(events.MouseDown, here), (events.MouseMove, there), (events.MouseUp, there)],
                [(events.MouseScrollDown, here)],
            ]
        )
        return [kind(None, *at, 0, 0, button, False, False, False, *at) for kind, at in kinds]
    typed = [_character_to_key(c) for c in string.printable[:94] if c not in "/~."]
    bound = [key for key in app.screen.active_bindings if key not in ("slash", "full_stop")]
    key = rng.choice(rng.choice([bound or typed, bound or typed, MOVES.split(), typed]))
    return [events.Key(key, key_to_character(key))]


@pytest.fixture
def play(open_app, make_run, train_here, make_plan, race, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = train_here(make_run(), 20_000)
    finished = race(make_plan(BOTS["hard"], Player("You"), laps=1))

    async def play(places, count, seed):
        rng = random.Random(seed)
        async with open_app(track="Oval") as user:
            app, page, away = user.app, None, 0
            monkeypatch.setattr(app, "exit", lambda *_, **__: None)
            for place in places:
                page = None
                for _ in range(count):
                    away = 0 if app.screen is page else away + 1
                    if page not in app.screen_stack or away > MOST_EVENTS_AWAY:
                        await user.pilot.pause(0)
                        is_lost = page not in app.screen_stack
                        while len(app.screen_stack) > 1 and app.screen is not page:
                            await app.pop_screen()
                        if is_lost and place != "home":
                            await app.push_screen(screen_for(place, app, run, finished, rng))
                        page = app.screen
                    if isinstance(app.screen, Ask):  # so that any file is written here
                        for field in app.screen.query(Input):
                            field.value = Path(field.value).name
                    for event in random_events(app, rng):
                        event.set_sender(app)
                        app._driver.process_message(event)
                    await asyncio.sleep(0.005)
                    while app.is_running and app.message_queue_size:
                        await asyncio.sleep(0.002)
                    assert app.is_running
            await user.pilot.pause(0.1)

    return play


@pytest.mark.parametrize("half", [0, 1])
async def test_a_moment_on_every_screen(play, half):
    await play(PLACES[half::2], 12, seed=half)


async def test_clicks_on_what_has_just_gone(open_app):
    async with open_app() as user:
        await user.press("l")
        await user.until(lambda: getattr(user.screen, "lab", None))
        lab, hidden = user.screen, user.screen.query(Board).last()
        lab.post_message(Board.Pointed(hidden, (50, 50)))
        await user.until("State (3, 11)")
        assert lab.selected == 0

        await user.press("w")
        options, row = user.screen.query_one("OptionList"), Style.from_meta({"option": 99})
        options.post_message(events.Click(options, 1, 1, 0, 0, 1, False, False, False, style=row))
        await user.press("enter")
        await user.until("cleaning_robot")


async def test_a_closed_screen_is_not_called_back(open_app):
    async with open_app() as user:
        home, called = user.screen, []
        await user.press("c")
        for page in (user.screen, home):
            after_refresh(page, called.append, page)
        await user.app.pop_screen()
        await user.until(lambda: called)
        await user.pilot.pause()
        assert called == [home]


async def test_help_opens_over_the_palette(open_app):
    async with open_app() as user:
        await user.press("ctrl+p")
        user.app.action_help()
        await user.until("esc close")


@pytest.mark.soak
@pytest.mark.parametrize("place", PLACES)
async def test_ten_minutes_on_each_screen(play, place):
    await play([place], TEN_MINUTES, seed=place)
