"""Every reader, on a good file that has been cut about, gives a result or a clear error."""

import contextlib
import gzip
import io
import json
import re
import tarfile

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from agents.analysis.findings import findings_in
from agents.analysis.sources import open_log
from agents.garage.cars import load_car
from agents.garage.check import inspect_model
from agents.garage.loading import load_model
from agents.garage.run_env import run_env_bytes
from agents.runs.lineage import family_tree, results_of
from agents.runs.run import open_run
from agents.sweep.spec import read_sweep
from agents.tabular.exact import Problem
from agents.training.starting import plan_budget
from sim.grid.library import OUR_MAPS, load_world
from sim.race.cars import CARS
from sim.race.routes import lay_out
from tracks.drawing import Drawing, open_drawing
from tracks.errors import InputError
from tracks.formats import read_track
from tracks.library import load_track

WORDS = [
    *(b"nan", b"NaN", b"1e999", b"1e300", b"-1", b"0", b"9" * 30, b"null", b"true", b"[]", b"{}"),
    *(
        b'""',
        b'"x"',
        b"\xff",
        b"\0",
        b"\xef\xbb\xbf",
        "é²٣".encode(),
        b"\\ud800",
        b"$X",
        b"[" * 999,
    ),
    *(bytes([mark]) for mark in b"\n\r\t ,;:=#\"'[]{}"),
]
CUTS = st.lists(
    st.tuples(st.randoms(use_true_random=True), st.sampled_from([*WORDS, b""])),
    min_size=1,
    max_size=3,
)


def cut_about(content, cuts):
    for rng, word in cuts:
        tokens = [*re.finditer(rb'"[\w ]*"|[\w.+-]+', content)]
        start = rng.randrange(len(content) + 1)
        spans = (start, start), (start, start + rng.randrange(40)), (start, len(content))
        start, end = (
            rng.choice(tokens).span() if tokens and rng.random() < 0.7 else rng.choice(spans)
        )
        content = content[:start] + word + content[end:]
    return content


def whole_model(folder):
    model = load_model(folder)
    return inspect_model(model), model.settings.rules(), model.home_track(), model.car, model.gamma


def whole_run(folder):
    run = open_run(folder)
    listed = [results_of(branch.run) for branch in family_tree()[0]]
    return listed, plan_budget(run), run.checkpoint("last"), findings_in(open_log(folder))


@pytest.fixture
def readers(make_run, train_here, write_logs, tmp_path, home):
    """Each file, with what reads it."""
    run, logs = train_here(make_run(overrides={"fleet_size": 32}), 3000), write_logs([{"end": 0.3}])
    trace, model = logs / "training-simtrace" / "0-iteration.csv", run.folder / "model"
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
        tar.add(logs, "logs")
    rows = "".join(f"{x:.2f},{y:.2f},0.5,0.5\n" for x, y in load_track("Oval").centre[::9])
    line = '# BEGIN RACING LINE {"width": 0.6, "method": "k1999"}\nLINES = {}\n# END RACING LINE\n'
    samples = {
        tmp_path / "track.csv": f"x_m,y_m,w_tr_right_m,w_tr_left_m\n{rows}".encode(),
        tmp_path / "map.txt": (OUR_MAPS / "russell_norvig_4x3.txt").read_bytes(),
        tmp_path / "car.json": json.dumps({"format": 1} | CARS["v5"]._asdict()).encode(),
        tmp_path / "sweep.toml": b'tracks = ["Oval"]\nseeds = 2\n[hyperparameters]\nlr = [0.1]',
        tmp_path / "logs.tar.gz": gzip.compress(archive.getvalue()),
        home / "tracks" / "drawn.json": Drawing().model_dump_json().encode(),
        model / "run.env": run_env_bytes(run.record.settings.model_dump(), "Oval"),
        model / "hyperparameters.json": b'{"lr": 0.1, "loss_type": "huber", "batch_size": 64}',
        model / "reward_function.py": (run.model.sources["reward_function.py"] + line).encode(),
    }
    for file, content in samples.items():
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content)
    of_the_run = "run.json", "metrics.jsonl", "checkpoints/last.safetensors"
    return {
        **dict.fromkeys(model.iterdir(), lambda _: whole_model(model)),
        **dict.fromkeys(
            [*(run.folder / name for name in of_the_run), next(run.reels.iterdir())],
            lambda _: whole_run(run.folder),
        ),
        **dict.fromkeys(
            [tmp_path / "track.csv", run.folder / "tracks" / "0.npy"],
            lambda file: lay_out(read_track(file)),
        ),
        **dict.fromkeys(
            [trace, tmp_path / "logs.tar.gz"], lambda file: findings_in(open_log(file))
        ),
        tmp_path / "map.txt": lambda file: Problem(load_world(str(file))).optimal,
        tmp_path / "car.json": lambda file: load_car(str(file)),
        tmp_path / "sweep.toml": read_sweep,
        home / "tracks" / "drawn.json": lambda file: open_drawing(file.stem).flaws,
    }


def fuzz(file, read, examples):
    good = file.read_bytes()
    read(file)

    @settings(max_examples=examples, phases=[Phase.generate])
    @given(cuts=CUTS)
    def check(cuts):
        file.write_bytes(cut_about(good, cuts))
        with contextlib.suppress(InputError):
            read(file)

    try:
        check()
    finally:
        file.write_bytes(good)


@pytest.mark.parametrize("examples", [8, pytest.param(400, marks=pytest.mark.soak)])
def test_a_damaged_file_gives_a_result_or_an_input_error(readers, examples, subtests):
    for file, read in readers.items():
        with subtests.test(file.name):
            fuzz(file, read, examples)
