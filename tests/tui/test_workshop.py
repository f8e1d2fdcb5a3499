import numpy as np

from agents.garage.actions import PLAYBOOK_ACTIONS
from agents.garage.loading import load_model
from agents.rewards.line_block import origin_of
from agents.runs import lineage


async def answer(user, text):
    await user.until("enter accept")
    user.screen.query_one("Input").value = str(text)
    await user.press("enter")


async def test_the_line_follows_its_controls_and_is_exported(open_app, tmp_path):
    async with open_app(track="Bean") as user:
        await user.press("n")
        await user.until("s a lap")
        narrow = user.screen.line
        await user.press("right", "right", "m")
        await user.until(lambda: user.screen.line.recipe.method == "min-time")
        wide = user.screen.line
        assert "70% of the road" in user.text and f"{wide.lap_seconds:.2f} s a lap" in user.text
        assert wide.lap_seconds < narrow.lap_seconds
        await user.press("x")
        await answer(user, tmp_path / "line.npy")
        assert (np.load(tmp_path / "line.npy") == wide.rows).all()
        await user.press("x")
        await answer(user, tmp_path / "line.npy")
        await user.until("already exists")


async def test_designing_actions_and_embedding_a_line(open_app, home):
    async with open_app(track="Switchback") as user:
        await user.press("g", "d", "left", "left")
        await user.until("15 actions")
        assert "can be taken reliably" in user.text
        await user.press("p", "enter")
        await user.until("These actions can")
        await user.press("f3", "ctrl+n", "end", "enter", "f7", "right", "e")
        await user.until("No driver can stay on the road")
        await user.until("Template")
        await user.press("ctrl+s")
    model = load_model(home / "models" / "starter")
    origin = origin_of(model.sources["reward_function.py"])
    assert model.actions == PLAYBOOK_ACTIONS
    assert (origin.track, origin.width, origin.speeds) == ("Switchback", 0.65, "playbook")


async def test_the_probe_follows_the_edits_and_outlives_an_endless_loop(open_app):
    async with open_app(track="Oval") as user:
        await user.press("g", "f3")
        await user.until("pays for pace")
        area = user.screen.query_one("CodeArea")
        area.text = "def reward_function(params):\n    while True: pass"
        await user.until("Probing")
        area.text = "def reward_function(params):\n    return 1 + params['speed'] / 99"
        await user.until("pays per step")
        await user.press("f6", "up", "left")
        await user.until("2.6 m/s, heading +10°")
        await user.until("1.03")
        assert user.text.index("Crawling  ") < user.text.index("Racing line  ")


async def test_analysing_a_log(open_app, write_logs, tmp_path):
    folder = write_logs([{}, {"end": 0.5}], [{"speed": 3}])
    async with open_app() as user:
        await user.press("a")
        await answer(user, folder)
        await user.until("3 episodes · 2 laps")
        await user.press("down")
        await user.until("Exits  1")
        assert user.screen.query_one("MapPane TrackMap").ring is not None
        await user.press("2", "shift+right", "right")
        await user.until("closest_waypoints")
        assert "0.80 s, in progress" in user.text and "lap complete" in user.text
        await user.pilot.click("Scrubber", offset=(79, 0))
        await user.until("s, lap complete")
        for key, text in ("3", "Progress %"), ("4", "by waypoint"), ("5", "Ideal s"), ("6", "Use"):
            await user.press(key)
            await user.until(text)

        logged = user.screen.report.log.episodes["reward"].mean()
        await user.press("r")
        await user.until("re-scored")
        assert user.screen.report.log.episodes["reward"].mean() < logged / 4
        await user.press("r", "f", "down", "right", "enter")
        await user.until("2 episodes · 2 laps")
        assert "re-scored" not in user.text
        await user.press("c")
        await answer(user, write_logs([{"speed": 1}]))
        await user.press("1")
        await user.until("the difference")
        await user.press("x", "down", "enter")
        await answer(user, tmp_path / "out.csv")
        await user.until("Wrote")
        assert len((tmp_path / "out.csv").read_text().splitlines()) == 3
        for size in ((160, 48), (20, 6), (80, 24)):
            await user.pilot.resize_terminal(*size)
            await user.press("2", "3", "1")

        await user.press("escape", "a")
        await answer(user, tmp_path / "nothing.csv")
        await user.until("could not be opened")
        assert "No such file" in str(user.screen.query_one("Findings").options[0].prompt)


async def test_runs_are_compared_renamed_cloned_and_deleted(open_app, make_run, train):
    train(parent := make_run(), steps=30_000)
    make_run(start_from=parent, seed=7)
    async with open_app() as user:
        await user.press("r", "down")
        await user.until("+seed: 7")
        await user.press("n")
        await answer(user, "[b]heir")
        await user.until("└ [b]heir")
        await user.press("x", "enter", "c")
        await user.until("Runs · 3")
        await user.press("x", "down", "enter")
        await user.until("Runs · 2")
        await user.press("up", "enter")
        await user.until("episodes ·")
    assert [branch.run.name for branch in lineage.family_tree()[0]] == [parent.name, "[b]heir"]


async def test_comparing_two_rewards_fills_in(open_app):
    async with open_app(track="Oval") as user:
        await user.press("s")
        await user.until("second_reward")
        await user.press("down", *"nonesuch", "enter")
        await user.until("No template is called")
        await user.press("ctrl+u", "down", "2", "down", *"10000", "enter")
        await user.until("4 of 4 trials")
        await user.until("cannot be told apart")
        assert "centre-line" in user.text and "●" in user.text
