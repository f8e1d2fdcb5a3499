import hashlib
import itertools
import os
import tempfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from agents.garage.model import new_model
from agents.garage.new_run import create_run
from agents.garage.training import plan_budget, start_training
from agents.logs.simtrace import COLUMNS
from tracks.formats import npy_bytes
from tracks.library import load_track
from tracks.public import PublicTrack, catalog

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own data, or the network."""
    monkeypatch.setenv("HAIRPIN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HAIRPIN_TRACKS_URL", (tmp_path / "no-tracks").as_uri())
    monkeypatch.delenv("SSH_CONNECTION", raising=False)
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
