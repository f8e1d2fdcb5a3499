import asyncio
import copy
import hashlib
import itertools
import json
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import asynccontextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from newcomer import Newcomer

from agents.garage.model import new_model
from agents.logs.simtrace import COLUMNS
from agents.racing.choices import Preferences
from agents.racing.messages import RunOut
from agents.racing.plan import RacePlan
from agents.racing.steward import Steward
from agents.runs.new_run import create_run
from agents.training.starting import plan_budget, start_training
from hairpin.cli import main
from sim.race.cars import CARS
from sim.render.chase import Chase
from tracks.formats import npy_bytes
from tracks.library import load_track
from tracks.public import PublicTrack, catalog
from tui.app import HairpinApp
from tui.game import held_keys
from tui.game.session import Session
from tui.game.viewing import Viewing
from tui.workbench import Workbench

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own data, or the network."""
    monkeypatch.setenv("HAIRPIN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HAIRPIN_TRACKS_URL", (tmp_path / "no-tracks").as_uri())
    monkeypatch.delenv("SSH_CONNECTION", raising=False)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")  # nor opens a window on the user's screen
    return tmp_path / "home"


@pytest.fixture
def real_data():
    if not (folder := os.environ.get("HAIRPIN_TEST_DATA")):
        pytest.skip("HAIRPIN_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture
def make_run():
    def make(reward=None, track="Oval", model=None, **options):
        model = model or new_model()
        model = model.with_reward(reward) if reward else model
        return create_run(model, [load_track(track)], **options)

    return make


@pytest.fixture
def train():
    """Train a run to its end, and return its messages grouped by their type's name."""

    def train(run, steps=None, **options):
        messages = {}
        with start_training(run, plan_budget(run, steps), **options) as job:
            for message in job:
                messages.setdefault(type(message).__name__, []).append(message)
        return messages

    return train


@pytest.fixture
def train_here(monkeypatch):
    """In this process and with no guard, which saves starting two. The weights are the same."""

    def train(run, steps):
        from agents.training.one_core import lone_trainer

        run.note(budget=plan_budget(run, steps))
        with monkeypatch.context() as patch:
            for stream in ("stdout", "stderr"):  # the trainer takes them over
                patch.setattr(sys, stream, getattr(sys, stream))
            trainer = lone_trainer(run)
            trainer.load_rewards(cores=1)
            trainer.connect_learner()
            trainer.finish(trainer.train())
        return run

    return train


@pytest.fixture
def track_server(tmp_path, monkeypatch):
    """A server on loopback whose one track, Albert, is really our Bean. Yields its folder."""
    folder, content = tmp_path / "served", npy_bytes(load_track("Bean"))
    folder.mkdir()
    (folder / "Albert.npy").write_bytes(content)
    entry = PublicTrack("Albert", 26.5, hashlib.sha256(content).hexdigest())
    monkeypatch.setitem(catalog(), "albert", entry)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HAIRPIN_TRACKS_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


@pytest.fixture
def write_logs(tmp_path):
    """Write a DRFC folder. Each iteration is a list of episodes, given as the options of `rows`."""

    def rows(track, number, start=0.0, end=1.0, speed=2, pay=1, fine=0, reverse=False):
        route = track.driven(reverse)
        count = round(end * route.length / speed * 15)
        stations = (start + np.linspace(0, end, count + 1)) * route.length
        here, ahead = (route.sample(route.centre, stations + metres) for metres in (0, 0.01))
        yaws = np.degrees(np.arctan2(*(ahead - here).T[::-1]))
        for step, ((x, y), yaw, station) in enumerate(zip(here, yaws, stations, strict=True)):
            last = "lap_complete" if end == 1 else "off_track"
            status = {0: "prepare", count: last}.get(step, "in_progress")
            reward = (pay - fine * (status == "off_track")) * (step > 0)
            yield (
                f"{number},{step + 1}.0,{x},{y},{yaw},0.0,{speed},0,{reward},{step == count},True,"
                f"{100 * end * step / count},{route.waypoint_at(station)},{route.length},"
                f"{100 * number + step / 15},{status},0.0,0\n"
            )

    def write(*iterations, track=None):
        folder, numbers = Path(tempfile.mkdtemp(dir=tmp_path)), itertools.count()
        (folder / "training-simtrace").mkdir()
        for index, episodes in enumerate(iterations):
            text = ",".join(COLUMNS) + "\n"
            for options in episodes:
                text += "".join(rows(track or load_track("Oval"), next(numbers), **options))
            (folder / "training-simtrace" / f"{index}-iteration.csv").write_text(text)
        return folder

    return write


class Link:
    """A steward in this process, in place of its job."""

    def __init__(self, plan):
        self._steward, self._answers = Steward(), []
        self.send(plan)

    def send(self, message):
        self._answers += map(copy.deepcopy, self._steward.answer(copy.deepcopy(message)))

    def poll(self, wait=0):
        answers, self._answers = self._answers, []
        return answers


@pytest.fixture
def link():
    return Link


@pytest.fixture
def make_plan():
    def make(*entrants, track="Oval", **rules):
        road = load_track(track) if isinstance(track, str) else track
        return RacePlan(road, "v5", CARS["v5"], entrants, **rules)

    return make


@pytest.fixture
def race():
    """To its end. The autopilot drives any player."""

    def race(plan):
        link = Link(plan)
        link.send(RunOut())
        return link.poll()[-1]

    return race


@pytest.fixture
def newcomer_races():
    """With the default assists and a plain terminal's keys, from the picture alone."""

    def races(plan, repeat_delay=None, steers=True, preferences=None, presses=10):
        session = Session(plan, Link(plan), preferences or Preferences())
        newcomer, view = Newcomer(repeat_delay, presses, seed=1), Chase(plan.track, (80, 40))
        for frame in itertools.count():
            for now in (frame / 30, (frame + 0.5) / 30):
                if (key := newcomer.key(now)) and (steers or key == "up"):
                    session.press(key, now)
            session.advance(1 / 30, None)
            if session.finished:
                return session.finished
            if steers:
                newcomer.look(frame / 30, view.draw(Viewing.scene(session, 1 / 30)).astype(int))
        return None

    return races


@pytest.fixture
def hairpin(tmp_path):
    # Folders of these names, in the user's working folder, must not be taken for our packages.
    (tmp_path / "tracks").mkdir()

    def hairpin(*words, status=0, prefix=()):
        command = [*prefix, sys.executable, "-m", "hairpin", *map(str, words)]
        done = subprocess.run(
            command, input="", capture_output=True, encoding="utf-8", cwd=tmp_path
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return json.loads(done.stdout) if "--json" in words else done.stdout + done.stderr

    return hairpin


@pytest.fixture
def hairpin_here(tmp_path, monkeypatch, capsys):
    """The same in this process, which is quicker. Returns all that it printed."""
    monkeypatch.chdir(tmp_path)

    def hairpin(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["hairpin", *map(str, words)])
        with pytest.raises(SystemExit) as ending:
            main()
        said = "".join(capsys.readouterr())
        assert ending.value.code == status, said
        return said

    return hairpin


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.press = pilot, pilot.app, pilot.press

    @property
    def screen(self):
        return self.app.screen

    @property
    def place(self):
        return type(self.screen).__name__

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.screen._compositor.render_strips())

    async def until(self, condition):
        """Wait for a text to show, or a function to be true."""
        for _ in range(1000):
            if condition in self.text if isinstance(condition, str) else condition():
                return
            await asyncio.sleep(0.04)
        pytest.fail(f"Never saw {condition}:\n{self.text}")


@pytest.fixture
def open_app(monkeypatch):
    monkeypatch.setattr(held_keys, "releases_seen", False)

    @asynccontextmanager
    async def open_app(model=None, track=None, size=(80, 24)):
        async with HairpinApp(Workbench(model, track)).run_test(
            size=size, notifications=True
        ) as pilot:
            yield User(pilot)

    return open_app
