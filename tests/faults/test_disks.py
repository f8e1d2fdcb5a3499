"""A full disk, a read-only home, and files that are in the way."""

import os
import shutil
import subprocess
import sys

import pytest

from agents.garage.loading import load_model
from agents.runs.run import open_run
from tracks.storage import write_atomically

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


def files_up_to(size):
    """A limit on each file's size fails a write as a full disk does, and needs no privilege."""
    return "bash", "-c", f'ulimit -f {size // 1024}; exec "$@"', "-"


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def unshared(*flags):
    if not shutil.which("unshare") or subprocess.run(["unshare", *flags, "true"]).returncode:
        pytest.skip("needs user namespaces")
    return "unshare", *flags


@pytest.fixture
def unprivileged():
    """Root may write anywhere, unless it gives that up."""
    return unshared("--user") if os.geteuid() == 0 else ()


def test_a_disk_that_fills_in_a_save(hairpin, make_run, train_here):
    run = train_here(make_run(), 1)
    before = contents(run.folder / "checkpoints")[run.checkpoint_path("last")]
    words = "train", "--resume", run.folder, "--steps", 1
    said = hairpin(*words, status=2, prefix=files_up_to(100_000))
    assert "last.safetensors" in said and "Free some space" in said
    assert run.checkpoint_path("last").read_bytes() == before
    assert not list(run.folder.rglob("*.tmp"))
    assert train_here(open_run(run.folder), 1).record.standing.steps == 2 * 256 * 32


@pytest.mark.parametrize(
    "words",
    [
        ("new", "out"),
        ("train", "--out", "out"),
        ("train",),
        ("tracks", "generate", "--out", "o.npy"),
    ],
)
def test_a_full_disk_leaves_nothing_half_written(hairpin, tmp_path, words):
    assert "Free some space" in hairpin(*words, status=2, prefix=files_up_to(1024))
    assert not contents(tmp_path) and not (tmp_path / "out").exists()


@pytest.mark.soak
def test_a_real_disk_that_is_full_from_the_start(hairpin, tmp_path, monkeypatch):
    """It holds the data, the compiled code and the temporary files."""
    (disk := tmp_path / "disk").mkdir()
    for name in ("XDG_CACHE_HOME", "TMPDIR", "HAIRPIN_HOME"):
        monkeypatch.setenv(name, str(disk))
    fill = f'mount -t tmpfs -o size=4k none "{disk}" && echo > "{disk}/x" && exec "$@"'
    prefix = *unshared("--map-root-user", "--mount"), "sh", "-c", fill, "-"
    assert "No space left" in hairpin("train", status=2, prefix=prefix)
    assert "Could not use the records" in (said := hairpin("race", "generalist", prefix=prefix))
    assert "Total" in said


def test_the_app_on_a_full_disk_keeps_the_edits_and_the_files(start_app, hairpin, tmp_path):
    hairpin("new", model := tmp_path / "model")
    before, app = contents(model), start_app("--model", model, prefix=files_up_to(0))
    app.press(b"t", "Free some")
    app.press(b"g", "F3 Reward")
    app.press(b"+", "would not survive")
    app.press(b"\x13", "model_metadata.json")
    app.press(b"\x11", "You have unsaved changes")
    app.type(b"\x1b[B\r")
    app.assert_left_the_terminal_working()
    assert contents(model) == before and load_model(model).actions


@pytest.mark.parametrize("with_cache", [False, pytest.param(True, marks=pytest.mark.soak)])
def test_a_read_only_home(
    hairpin, start_app, home, tmp_path, monkeypatch, unprivileged, with_cache
):
    home.mkdir(mode=0o555)
    if with_cache:
        monkeypatch.setenv("HOME", str(home))
        monkeypatch.setenv("XDG_CACHE_HOME", str(home / ".cache"))
        words = "train", "--steps", 1, "--out", "run", "--json"
        assert hairpin(*words, prefix=unprivileged)["steps"] > 0
    assert "HAIRPIN_HOME" in hairpin("train", status=2, prefix=unprivileged)
    app = start_app(prefix=unprivileged)
    app.press(b"t", "Permission")
    app.press(b"d", "to go")
    app.press(b"g", "Could not use the records")
    app.quit()
    assert not list(home.iterdir())


@pytest.mark.parametrize(
    "words",
    [
        "new mine",
        "new mine/notes.png",
        "train --out mine",
        "export generalist mine",
        "line Oval --out mine/notes.png",
        "tracks generate --out mine/notes.npy",
        "probe model --png mine/notes.png",
        "analyze mine --csv mine/notes.png",
        "calibrate mine --png mine/notes.png",
        "race easy --gif mine/notes.gif",
        "grid cliff_walking --csv mine/notes.png",
    ],
)
def test_nothing_is_overwritten(hairpin_here, tmp_path, words):
    hairpin_here("new", "model")
    for ending in ("png", "npy", "gif"):
        write_atomically(tmp_path / "mine" / f"notes.{ending}", b"precious")
    before = contents(tmp_path / "mine")
    assert "already exists" in hairpin_here(*words.split(), status=2)
    assert contents(tmp_path / "mine") == before


def test_a_saved_file_keeps_its_permissions_and_its_link(tmp_path):
    (file := tmp_path / "private.py").touch(0o600)
    (link := tmp_path / "link.py").symlink_to(file)
    write_atomically(link, b"new")
    assert (
        link.is_symlink() and file.read_bytes() == b"new" and file.stat().st_mode & 0o777 == 0o600
    )
