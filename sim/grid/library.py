"""Find a world by name or path: ours, the user's own maps, then Gymnasium's."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import tracks
from sim.grid.lecture import cleaning_robot, machine_replacement
from sim.grid.racetrack import racetrack_world
from sim.grid.walk import walking_world
from sim.grid.world import World
from tracks.errors import InputError, did_you_mean
from tracks.grid_map import GridMap, MapRules, read_map
from tracks.storage import data_home, require_file_name
from tracks.validation import validated

DEFAULT_WORLD = "cliff_walking"
OUR_MAPS = Path(tracks.__file__).parent / "data" / "maps"
LECTURE_WORLDS = {
    "cleaning_robot": "A near small prize, a far big one. Bușoniu's lectures",
    "cleaning_robot_stochastic": "The same, on wheels that slip",
    "machine_replacement": "When to replace a wearing machine. Bușoniu's lectures",
}


def map_files() -> dict[str, Path]:
    files = [*sorted(OUR_MAPS.glob("*.txt")), *sorted((data_home() / "maps").glob("*.txt"))]
    return {file.stem: file for file in files}


def world_names() -> dict[str, str]:
    """With a line about each. Gymnasium's other toy-text ids work too."""
    maps = {
        name: read_map(file).rules.about if file.parent == OUR_MAPS else "Your map"
        for name, file in map_files().items()
    }
    return LECTURE_WORLDS | maps | {"Taxi": "Pick up and drop off. Gymnasium's own model"}


def build(grid: GridMap) -> World:
    return racetrack_world(grid) if grid.rules.rules == "racetrack" else walking_world(grid)


def load_world(name: str, changes: Mapping[str, object] | None = None) -> World:
    """`changes` overrides some of a map's MapRules."""
    files = {_key(stem): file for stem, file in map_files().items()}
    path = files.get(_key(name), Path(name).expanduser())
    if _key(name) not in LECTURE_WORLDS and (path.suffix or path.is_file()):
        grid = read_map(path)
        rules = validated(MapRules, grid.rules.model_dump() | dict(changes or {}))
        return build(replace(grid, rules=rules))
    world = _unmapped_world(name)
    if changes:
        raise InputError(
            f"{world.name} is not a map, so its {' and '.join(changes)} cannot change."
        )
    return world


def own_map_path(name: str) -> Path:
    require_file_name(name)
    if _key(name) in LECTURE_WORLDS or (OUR_MAPS / f"{_key(name)}.txt").exists():
        raise InputError(f"{name} is one of Hairpin's worlds. Choose another name.")
    return data_home() / "maps" / f"{name}.txt"


def _key(name: str) -> str:
    return name.strip().casefold().replace("-", "_").replace(" ", "_")


def _unmapped_world(name: str) -> World:
    match key := _key(name):
        case "cleaning_robot":
            return cleaning_robot(key, intended=1, stay=0, opposite=0)
        case "cleaning_robot_stochastic":
            return cleaning_robot(key, intended=0.8, stay=0.15, opposite=0.05)
        case "machine_replacement":
            return machine_replacement(key)
    from sim.grid.toy_text import toy_text_ids, toy_text_world  # Gymnasium is slow to import

    for id in toy_text_ids():
        if key in (_key(id), _key(id.rpartition("-")[0])):
            return toy_text_world(id)
    hint = did_you_mean(name, [*world_names(), *toy_text_ids()])
    raise InputError(f"No world is called {name}.{hint} See `hairpin grid --list`.")
