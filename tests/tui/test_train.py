import numpy as np
import pytest

from agents.garage.loading import load_model
from agents.garage.model import new_model
from agents.runs.run import latest_run, open_run


async def test_one_key_trains_and_the_run_can_be_paused_left_and_resumed(open_app):
    async with open_app(size=(160, 48)) as user:
        await user.press("t")
        await user.until("episode")
        for panel in (
            "Progress %",
            "Lap s",
            "Episode reward",
            "Actions taken",
            "What the car sees",
        ):
            await user.until(panel)
        await user.press("c", "n", "minus")
        await user.until("2×")
        await user.press("f")
        await user.until("First clean lap at")
        await user.until("explained variance")
        await user.press("space")
        await user.pilot.pause(0.6)
        steps = user.screen.progress.steps
        await user.pilot.pause(0.4)
        assert "paused" in user.text and user.screen.progress.steps == steps

        await user.press("escape", "u")
        await user.until(lambda: user.screen.progress.steps > steps)
        await user.until("First clean lap at")
        jobs = user.app.jobs
    assert not any(job.running for job in jobs)
    assert latest_run().record.stopped_because == "stopped"


async def test_a_fault_opens_the_editor_and_training_carries_on_once_it_is_mended(
    open_app, tmp_path
):
    reward = (
        "limit = 70\ncalls = []\ndef reward_function(params):\n    calls.append(1)\n"
        "    print('[red]call', len(calls))\n    return 1 / (limit - len(calls))\n"
    )
    new_model().with_reward(reward).save(tmp_path / "m")
    async with open_app(tmp_path / "m") as user:
        await user.press("t", "f")
        await user.until("line 6, at step")
        assert "ZeroDivisionError" in user.text and "steering_angle=" in user.text
        await user.press(*["up"] * 5, "end", *".5", "ctrl+s", "v")
        await user.until("[red]call")
        await user.until(lambda: user.screen.progress.steps > 50_000)
        run = user.screen.run
    assert load_model(tmp_path / "m").sources == open_run(run.folder).model.sources
    last = run.checkpoint("last")
    assert last.tally.steps - last.learner.schedule_steps == 2 * 256 * 32


async def test_editing_the_reward_of_a_healthy_run(open_app):
    async with open_app() as user:
        await user.press("t", "f")
        await user.until(lambda: user.screen.progress.steps > 30_000)
        run = user.screen.run
        await user.press("e", "left_parenthesis", "ctrl+s")
        await user.until("SyntaxError")
        await user.press("delete", "number_sign", "enter", "ctrl+s")
        await user.until(lambda: len(run.metrics()) > 0)
        saved = run.metrics()[-1].steps
        await user.until(lambda: user.screen.progress.steps > saved + 30_000)
    last = run.checkpoint("last")
    assert 0 < last.learner.schedule_steps < last.tally.steps


@pytest.mark.soak
async def test_one_key_overrides_slow_hyperparameters(open_app, tmp_path):
    settings = {"num_episodes_between_training": 2, "term_cond_max_episodes": 4}
    new_model(sensor="camera").with_settings(settings).save(tmp_path / "m")
    async with open_app(tmp_path / "m") as user:
        await user.press("t")
        await user.until("Reached term_cond_max_episodes")
        await user.press("v", "c", "c")
        await user.until("orange sways its choice")
        assert user.screen.film.sight()[0].shape == (39, 52, 1)
        await user.press("u")
        await user.until(lambda: user.screen.progress.episodes > 100)
        assert user.screen.run.record.sensor == ["RAYS"]
    assert load_model(tmp_path / "m").settings.term_cond_max_episodes == 4


async def test_a_syntax_error_keeps_you_at_home_with_its_line(open_app, tmp_path, home):
    new_model().with_reward("\n(").save(tmp_path / "m")
    async with open_app(tmp_path / "m") as user:
        await user.press("t")
        await user.until("line 2")
        assert user.place == "Home" and not (home / "runs").exists()


async def test_training_without_colour(open_app, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with open_app(size=(160, 48)) as user:
        await user.press("t")
        await user.until("explained variance")
        assert user.app.no_color


async def test_training_says_that_a_full_size_circuit_was_scaled(open_app, tmp_path):
    points = 50 * np.exp(1j * np.linspace(0, 2 * np.pi, 60, endpoint=False))
    rows = "".join(f"{point.real},{point.imag},5,5\n" for point in points)
    (tmp_path / "ring.csv").write_text("x_m,y_m,w_tr_right_m,w_tr_left_m\n" + rows)
    async with open_app(track=str(tmp_path / "ring.csv")) as user:
        await user.press("t")
        await user.until("A full-size circuit of 314 m, scaled")
