"""Damaged and hostile files get a message that names them, and harm nothing."""

import io
import json
import tarfile
import zipfile

import numpy as np
import pytest

from agents.runs.lineage import rename
from tracks.formats import npy_bytes
from tracks.library import load_track
from tracks.track import from_centre_line

MARKUP = "[bold red]x[ i] {0} [@click=app.quit]$y"


@pytest.fixture
def run(make_run, train_here):
    return train_here(make_run(), 1)


def edit_json(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def test_a_truncated_checkpoint_and_its_remedy(hairpin_here, run, train_here):
    last = run.checkpoint_path("last")
    whole = last.read_bytes()
    for length in (0, 5, 200, len(whole) - 1):
        last.write_bytes(whole[:length])
        for words in (("train", "--resume", run.folder), ("race", f"{run.folder}:last")):
            assert f"{last} is damaged" in hairpin_here(*words, status=2)
        assert last.read_bytes() == whole[:length]
    last.write_bytes(run.checkpoint_path("best").read_bytes())
    assert train_here(run, 1).record.standing.steps == 2 * 256 * 32


def test_a_checkpoint_that_no_longer_fits_its_model(hairpin_here, run):
    actions = [{"steering_angle": angle, "speed": 1} for angle in (-9, 9)]
    edit_json(run.folder / "model" / "model_metadata.json", action_space=actions)
    assert "does not fit" in hairpin_here("train", "--resume", run.folder, status=2)


def test_a_run_of_a_newer_format_is_left_alone(hairpin_here, run):
    edit_json(file := run.folder / "run.json", format=2, car={"unheard": "of"})
    before = file.read_bytes()
    for words in ("eval", "train --resume", "train --from", "analyze", "runs delete --yes", "race"):
        for name in (run.folder, run.folder.name):
            assert "newer Hairpin" in hairpin_here(*words.split(), name, status=2)
    assert "newer Hairpin" in hairpin_here("runs") and file.read_bytes() == before


class Bomb:
    def __reduce__(self):
        return open, ("exploded", "w")


def test_nothing_is_unpickled(hairpin_here, run, tmp_path):
    for file in (tmp_path / "track.npy", run.reels / "1.npy"):
        file.parent.mkdir(exist_ok=True)
        np.save(file, np.array([Bomb()]), allow_pickle=True)
    assert "pickled" in hairpin_here("tracks", "import", "track.npy", status=2)
    assert "1.npy is damaged" in hairpin_here("analyze", run.folder, status=2)
    assert not (tmp_path / "exploded").exists()


@pytest.mark.parametrize("ending", ["tar", "zip"])
def test_an_archives_paths_never_reach_the_disk(hairpin_here, write_logs, tmp_path, ending):
    steps = (write_logs([{}]) / "training-simtrace" / "0-iteration.csv").read_bytes()
    names = "../escaped/0-iteration.csv", f"{tmp_path}/escaped/1-iteration.csv"
    (archive := tmp_path / "inner" / f"logs.{ending}").parent.mkdir()
    with zipfile.ZipFile(archive, "w") if ending == "zip" else tarfile.open(archive, "w") as file:
        for name in names:
            if ending == "zip":
                file.writestr(name, steps)
            else:
                (member := tarfile.TarInfo(name)).size = len(steps)
                file.addfile(member, io.BytesIO(steps))
    assert json.loads(hairpin_here("analyze", archive, "--json"))["episodes"] == 2
    assert not list(tmp_path.rglob("escaped")) and not (tmp_path.parent / "escaped").exists()


def test_tracks_with_nan_or_three_points(hairpin_here, tmp_path, home):
    table = np.load(io.BytesIO(npy_bytes(load_track("Oval"))))
    np.save(tmp_path / "three.npy", table[::50])
    table[7, 3] = np.nan
    np.save(tmp_path / "nan.npy", table)
    for name, cause in (("three", "has 3 waypoints"), ("nan", "waypoint 7 holds NaN")):
        for words in (("train", "--track"), ("tracks", "import"), ("line",)):
            assert f"{name}.npy: {cause}" in hairpin_here(*words, f"{name}.npy", status=2)
    assert not home.exists()


def test_a_track_that_crosses_itself_is_raced_and_says_so(hairpin_here, tmp_path):
    angles = np.linspace(0, 2 * np.pi, 200) + 0.5
    centre = np.column_stack([6 * np.sin(angles), 3 * np.sin(2 * angles)]).round(9)
    (tmp_path / "eight.npy").write_bytes(npy_bytes(from_centre_line("", centre, 0.5, 0.5)))
    said = hairpin_here("eval", "generalist", "--track", "eight.npy", "--laps", 1)
    assert "crosses itself" in said and "Median total" in said


def test_an_empty_action_space(hairpin_here, tmp_path, home):
    hairpin_here("new", "model")
    edit_json(tmp_path / "model" / "model_metadata.json", action_space=[])
    for command in ("check", "train", "probe", "--model"):
        assert "action_space is []" in hairpin_here(command, "model", status=2)
    assert not home.exists()


async def test_names_full_of_markup_stay_text(hairpin_here, open_app, run, tmp_path):
    track = tmp_path / f"{MARKUP}.npy"
    track.write_bytes(npy_bytes(load_track("Oval")))
    rename(run, MARKUP)
    for words in (("new", MARKUP), ("tracks", "import", track), ("tracks", "list"), ("runs",)):
        assert MARKUP in hairpin_here(*words)
    async with open_app(tmp_path / MARKUP, MARKUP, size=(200, 48)) as user:
        await user.until(f"{MARKUP} on {MARKUP}")
        for key in "gcrnvb":
            await user.press(key)
            await user.until(lambda: user.place != "Home" and MARKUP in user.text)
            await user.press("escape")
            await user.until(lambda: user.place == "Home")
