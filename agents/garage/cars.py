"""Find a car by name or path: ours for DeepRacer's versions, then those that the user fitted."""

import json
from itertools import count
from pathlib import Path

from pydantic import Field, create_model

from sim.race.cars import BOUNDS, CARS, Car
from tracks.errors import InputError
from tracks.storage import (
    data_home,
    read_versioned,
    require_file_name,
    require_new,
    write_new,
)
from tracks.validation import validated

FORMAT = 1
_LIMITS = BOUNDS | {"max_steering": (1, 45), "max_speed": (0.5, 6), "min_speed": (0, 0.5)}


def fitted_cars() -> dict[str, Path]:
    """Keyed by the name in lower case."""
    return {file.stem.casefold(): file for file in sorted((data_home() / "cars").glob("*.json"))}


def load_car(name_or_path: str) -> tuple[str, Car]:
    """Its name, and its handling."""
    key, path = name_or_path.strip().casefold(), Path(name_or_path).expanduser()
    if key in CARS:
        return key, CARS[key]
    if key not in fitted_cars() and path.suffix.lower() != ".json":
        names = ", ".join([*CARS, *(file.stem for file in fitted_cars().values())])
        raise InputError(f"No car is called {name_or_path}. Choose from {names}.")
    path = fitted_cars().get(key, path)
    values = read_versioned(path, FORMAT, "is not a car. Make one with `hairpin calibrate --fit`.")
    fields = {name: (float, Field(ge=low, le=high)) for name, (low, high) in _LIMITS.items()}
    schema = create_model("Car", **fields)  # type: ignore[call-overload]
    return path.stem, Car(**validated(schema, values, str(path)).model_dump())


def new_car_file(name: str | None) -> Path:
    """Where a car of this name would be saved. It must be no other car's."""
    name = name or next(f"fitted-{n}" for n in count(1) if f"fitted-{n}" not in fitted_cars())
    require_file_name(name)
    if name.casefold() in CARS:
        raise InputError(f"{name} is one of Hairpin's own cars. Choose another --name.")
    file = fitted_cars().get(name.casefold(), data_home() / "cars" / f"{name}.json")
    require_new(file)
    return file


def save_car(file: Path, car: Car) -> None:
    write_new(file, json.dumps({"format": FORMAT} | car._asdict(), indent=2).encode())
