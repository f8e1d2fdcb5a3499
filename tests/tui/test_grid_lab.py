import pytest

from agents.tabular.curves import Contender
from agents.tabular.lab import Lab
from agents.tabular.lessons import LESSONS
from agents.tabular.settings import ALGORITHMS, Tuning
from sim.grid.library import load_world, world_names
from tui.lab.board import Board
from tui.lab.words import latest_update, number


async def enter(user, world="cliff_walking", algorithm="q-learning", **settings):
    user.app.bench.lab = Lab(load_world(world), [Contender(algorithm, Tuning(**settings))])
    await user.press("l")
    await user.until(lambda: user.screen.lab and world in user.text)


@pytest.mark.parametrize(
    ("value", "width", "text"),
    [
        (-13.0, 3, "-13"),
        (0.052521875, 4, ".053"),
        (-0.5, 3, "-.5"),
        (10.5, 4, "10.5"),
        (1e-20, 3, ""),
    ],
)
def test_numbers_fit_their_cells(value, width, text):
    assert number(value, width) == text


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_method_explains_every_step(algorithm):
    [method] = Lab(
        load_world("cleaning_robot_stochastic"), [Contender(algorithm, Tuning())]
    ).methods
    seen = set()
    for _ in range(30):
        seen.add(tuple(latest_update(method)))
        method.advance(steps=1)
    assert len(seen) > 5 and {len(lines) for lines in seen} == {3}


async def test_steering_shows_the_rule_with_its_numbers(open_app):
    async with open_app() as user:
        await enter(user, alpha=0.5)
        await user.press("m", "right")
        await user.until("Q((3,0),→) ← 0 + 0.5·[-100 + 1·0 − 0] = -50")
        assert "(greedy)" in user.text
        await user.press("2")
        await user.until("(exploring)")
        assert "= -75" in user.text and "-113" in user.text


async def test_stepping_running_and_turning_settings(open_app):
    async with open_app(size=(160, 48)) as user:
        await enter(user, algorithm="q-lambda")
        method = user.screen.method
        await user.press("n", "n")
        assert method.steps == 2
        await user.press("e")
        assert method.rounds == 1 and method.now["over"]
        await user.press(
            *["plus"] * 6, "space", "right_square_bracket", "k", "k", "left_square_bracket"
        )
        await user.until("α 0.3  ε 0.1  γ 0.99  λ 0.7")
        await user.until("Optimal actions  1")
        await user.press("space", "up", "o")
        await user.until("visits")
        assert user.screen.method is method and method.rule.gamma == 0.99


async def test_an_impossible_discount_is_refused_and_the_lab_goes_on(open_app):
    async with open_app() as user:
        await enter(user, "machine_replacement", "q-iteration", gamma=0.99)
        await user.press("right_square_bracket")
        await user.until("no episode can end")
        await user.press("s")
        assert (
            user.screen.method.q[0] == pytest.approx([1, 0])
            and user.screen.method.problem.gamma == 0.99
        )


async def test_every_lesson_and_every_world_opens_and_runs(open_app):
    async with open_app() as user:
        await enter(user)
        for index, lesson in enumerate(LESSONS):
            await user.press(str((index + 1) % 10))
            await user.until(lesson.title + ".")
            await user.press("e")
            assert [method.rounds for method in user.screen.lab.methods] == [1] * len(
                lesson.contenders
            )
        for index, name in enumerate(world_names()):
            await user.press("w")
            user.screen.query_one("OptionList").highlighted = index
            await user.press("enter")
            await user.until(f"Grid lab · {name[:20]}")
            await user.until(lambda: not user.screen.busy)
            await user.press("e", "z")
            await user.until(" 1 episode ")


async def test_comparing_and_exporting(open_app, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with open_app() as user:
        await enter(user, "cleaning_robot")
        await user.press("c", "down", "enter")
        await user.until("▶ sarsa")
        await user.press("p", *"0.5", "enter")
        await user.until("sarsa alpha=0.5")
        await user.press("b")
        await user.until("95% bands")
        await user.press("s", "enter")
        await user.until(lambda: user.place == "Curves")
        await user.press("s", "enter")
        await user.until("already exists")
    assert (tmp_path / "cleaning_robot-curves.png").read_bytes().startswith(b"\x89PNG")
    assert len((tmp_path / "cleaning_robot-curves.csv").read_text().splitlines()) == 201


async def test_editing_a_map_solves_it_again_and_saves_it(open_app, home):
    async with open_app() as user:
        await enter(user)
        await user.press("d", "down", "down", "right", "w")
        await user.until("The start is worth -15")
        await user.press("up", "space", "up", "space")
        await user.until("no goal can be reached")
        await user.press("u", "p", *"eight", "enter")
        await user.until("The start is worth -13")

        board = user.screen.query_one(Board)
        await user.pilot.click(
            board, offset=(board.size.width // 2 + 1, board.size.height // 2 - 2)
        )
        await user.until(lambda: user.screen.grid.rows[1] == ".#....#.....")
        await user.press("r", *"-3", "enter", "ctrl+s", "enter")
        await user.until("Map · my_cliff_walking")
        await user.until(lambda: user.screen._painting.world)
        await user.press("enter")
        await user.until("Grid lab · my_cliff_walking")
    saved = load_world("my_cliff_walking")
    assert len(saved.actions) == 8 and saved.map.prizes == {(1, 6): -3}


async def test_a_reward_snippet(open_app):
    async with open_app() as user:
        await enter(user, "grid_navigation")
        await user.press("f")
        area = user.screen.query_one("CodeArea")
        area.text = area.text.replace("-1.0", "oops")
        await user.pilot.pause(0.5)
        await user.press("ctrl+s")
        await user.until("line 9: NameError")
        assert "next_state=(0, 0)" in user.text
        area.text = area.text.replace("oops", "-2.0")
        await user.press("ctrl+s")
        await user.until("your reward")
        assert user.screen.method.exact[3].tolist() == [3, 10, -0.5, -0.5]
        await user.press("f", "ctrl+r")
        await user.until(lambda: user.place == "GridLab" and not user.screen.lab.world.snippet)
        assert user.screen.method.exact[3].tolist() == [5, 10, 2.5, 2.5]
