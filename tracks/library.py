"""Find a track by name or path: our own circuits, then those that the user has added."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from tracks import public
from tracks.errors import InputError, did_you_mean
from tracks.formats import SUFFIXES, read_track
from tracks.generator import ENDLESS, endless, generate
from tracks.layout import rounded_circuit
from tracks.storage import data_home, read_file, require_file_name, write_atomically
from tracks.track import Track

DEFAULT_TRACK = "Lakeside"


def own_designs() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / "circuits.toml").read_text("utf-8"))


@cache
def own_circuits() -> dict[str, Track]:
    """Keyed by the name in lower case, easiest first."""
    circuits = {}
    for name, design in own_designs().items():
        corners = np.array(design["corners"], float)
        track = rounded_circuit(name, corners[:, :2], corners[:, 2], design["width"])
        circuits[name.casefold()] = track
    return circuits


def added_files() -> dict[str, Path]:
    """The user's imported and fetched tracks, keyed by the name in lower case."""
    files = sorted((data_home() / "tracks").glob("*"))
    return {file.stem.casefold(): file for file in files if file.suffix.lower() in SUFFIXES}


def load_track(name_or_path: str | Path) -> Track:
    path, key = Path(name_or_path).expanduser(), str(name_or_path).strip().casefold()
    if key in own_circuits():
        return own_circuits()[key]
    if key == ENDLESS:
        return endless()
    if file := added_files().get(key):
        return read_track(file)
    if seed := re.fullmatch(r"generated-(\d{1,18})", key):
        return generate(int(seed[1]))
    if key in public.catalog():
        name = public.catalog()[key].name
        raise InputError(f"{name} is not downloaded yet. Run `hairpin tracks fetch {name}`.")
    if path.suffix or path.exists():
        return read_track(path)
    names = [
        *(t.name for t in own_circuits().values()),
        *(t.name for t in public.catalog().values()),
    ]
    hint = did_you_mean(key, names + [file.stem for file in added_files().values()])
    raise InputError(f"No track is called {name_or_path}.{hint} See `hairpin tracks list`.")


def import_track(path: Path, name: str | None = None) -> Track:
    read_track(path)
    return _add(name or path.stem, path.suffix.lower(), read_file(path))


def fetch_track(name: str) -> Track:
    entry = public.catalog().get(name.casefold().removesuffix(".npy"))
    if entry is None:
        hint = did_you_mean(name, (track.name for track in public.catalog().values()))
        raise InputError(
            f"No public track is called {name}.{hint} See `hairpin tracks list --public`."
        )
    return _add(entry.name, ".npy", public.download(entry))


def _add(name: str, suffix: str, content: bytes) -> Track:
    require_file_name(name)
    existing = added_files().get(name.casefold())
    if name.casefold() in (*own_circuits(), ENDLESS) or (
        existing and read_file(existing) != content
    ):
        raise InputError(
            f"Another track is already called {name}. Rename the file, or import it with --name."
        )
    file = existing or data_home() / "tracks" / f"{name}{suffix}"
    write_atomically(file, content)
    return read_track(file)
