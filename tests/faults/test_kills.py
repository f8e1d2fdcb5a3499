"""Processes that are killed, interrupted or cut off from their terminal."""

import json
import os
import random
import signal
import subprocess
import sys
import time

import pytest
from common import HAIRPIN

from agents.runs.reels import read_reel, reel_files
from agents.runs.run import latest_run, open_run

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")

DIES_IN_A_SAVE = """
import os, signal, sys
if "trainer_process" in sys.orig_argv[-1]:
    writes, sync = [], os.fsync
    def fsync(descriptor):
        writes.append(sync(descriptor))
        if len(writes) == int(os.environ.get("DIES_AT_WRITE", 0)):
            os.ftruncate(descriptor, 10)
            os.kill(os.getpid(), signal.SIGKILL)
    os.fsync = fsync
"""


def command(*words, **environment):
    return subprocess.Popen(
        [*HAIRPIN, *map(str, words)],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=os.environ | environment,
        start_new_session=True,
        # A shell starts a background job, such as these tests may be, with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )  # fmt: skip


def saved_steps(folder):
    """Having read every file of the run."""
    run = open_run(folder)
    assert run.model.sources and run.tracks
    for file in reel_files(run.reels):
        assert len(read_reel(file))
    for file in (folder / "checkpoints").rglob("*.safetensors"):
        assert run.checkpoint(str(file.relative_to(folder / "checkpoints").with_suffix("")))
    return run.checkpoint("last").tally.steps


@pytest.mark.parametrize("kills", [4, pytest.param(50, marks=pytest.mark.soak)])
def test_a_run_resumes_after_kills_at_random_moments(
    kills, make_run, train_here, hairpin, start_app, processes, until, tmp_path
):
    rng, run = random.Random(kills), train_here(make_run(), 1)
    (tmp_path / "sitecustomize.py").write_text(DIES_IN_A_SAVE)
    steps, resume = [saved_steps(run.folder)], ("train", "--resume", run.folder)
    for kill in range(kills):
        victim = ("mid-save", "app", "trainer_process", "learner", "hairpin train")[kill % 5]
        delay = rng.uniform(0, 6 if kills > 4 else 2)
        if victim == "app":
            app = start_app()
            app.press(b"u", "steps")
            app.read(delay)
            app.process.kill()
            app.assert_left_the_terminal_working()
            assert b"Hairpin was killed" in app.output
        elif victim == "mid-save":
            write = str(rng.randint(3, 6) if kill == 0 else rng.randint(1, 9))
            process = command(*resume, "--seconds", 99, PYTHONPATH=tmp_path, DIES_AT_WRITE=write)
        else:
            process = command(*resume, "--seconds", 99)
            [target] = until(lambda victim=victim: processes(victim), victim)
            time.sleep(delay)
            target.kill()
        if victim != "app":
            said = process.communicate(timeout=60)[0]
            if victim != "hairpin train":
                assert process.returncode == 2 and "Traceback" not in said, said
                assert "was killed" in said and "hairpin train --resume" in said
        until(lambda: not processes(), "stray processes to end")
        steps.append(saved_steps(run.folder))

    assert steps == sorted(steps)
    assert hairpin(*resume, "--steps", 1, "--json")["steps"] == steps[-1] + 256 * 32
    logged = [row.steps for row in open_run(run.folder).metrics()]
    assert logged == sorted(set(logged)) and not list(run.folder.rglob("*.tmp"))


@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
def test_an_interrupted_command_keeps_its_run(tmp_path, until, name):
    process = command("train", "--seconds", 100, "--out", folder := tmp_path / "run")
    until((folder / "checkpoints").exists, "a save")
    os.killpg(process.pid, getattr(signal, name))  # as a terminal does
    said = process.communicate(timeout=60)[0]
    assert name == "SIGHUP" or (process.returncode == 0 and "until you stopped it" in said)
    reason = until(lambda: json.loads((folder / "run.json").read_text())["stopped_because"], "it")
    assert reason == "stopped" and saved_steps(folder)


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_long_work_ends_with_its_command(processes, until, name):
    process = command("eval", "generalist", *["--track", "Switchback"] * 50, "--trials", 1000)
    until(lambda: processes("tour_process"), "its worker")
    os.killpg(process.pid, getattr(signal, name))
    assert "Traceback" not in process.communicate(timeout=15)[0] and process.returncode


def test_a_closed_terminal_stops_the_training_and_keeps_the_edits(
    start_app, processes, until, home
):
    app = start_app()
    app.press(b"t", "No clean lap")
    app.press(b"\x03", "ctrl+q")
    app.press(b"e", "training is paused")
    app.press(b"# half an idea\r", "half an idea")
    until(
        lambda: any("half an idea" in f.read_text() for f in home.glob("drafts/*.json")), "a draft"
    )
    os.close(app.master)  # with no hang-up signal, as under nohup
    app.process.wait(30)
    until(lambda: not processes(), "stray processes to end")
    assert latest_run().record.stopped_because == "stopped"

    app = start_app()
    app.press(b"", "Unsaved edits were kept")
    app.press(b"u", "steps")
    app.press(b"e", "never saved")
    app.press(b"\r", "half an idea")
    app.press(b"\x13", "steps")
    app.quit()
    assert "half an idea" in latest_run().model.sources["reward_function.py"]
    assert not list(home.glob("drafts/*"))


def test_two_apps_at_once(start_app, home, until):
    one, other = start_app(), start_app()
    one.press(b"t", "No clean lap")
    other.press(b"u", "being trained already")
    for app, comment in ((one, b"# one"), (other, b"# other")):
        app.press(b"\x1b", "Grid lab")
        app.press(b"g", "F3 Reward")
        app.press(b"2", "def reward_function")
        app.press(comment + b"\r", comment.decode())  # it is not offered the other's draft
        until(lambda: any(home.glob("drafts/*.json")), "a draft")
    one.press(b"\x13", "Saved in")
    other.press(b"\x13", "edited elsewhere")
    one.quit()
    other.quit()
    kept = [file.read_text() for file in sorted(home.glob("models/starter/reward_function.py*"))]
    assert [text.partition("\n")[0] for text in kept] == ["# other", "# one"]
