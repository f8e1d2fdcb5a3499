"""A model: DeepRacer's three files, kept byte for byte until one is edited."""

import json
import tokenize
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from agents.garage.actions import MAX_ACTIONS, MIN_ACTIONS, STARTER_ACTIONS, Action
from agents.garage.settings import Settings
from agents.rewards import template_source
from sim.usercode.faults import REWARD_FILE, RewardError
from sim.usercode.source import decode, imports, parse
from tracks.errors import InputError
from tracks.storage import read_file, write_atomically
from tracks.validation import validated

METADATA_FILE, HYPERPARAMETERS_FILE = "model_metadata.json", "hyperparameters.json"
SENSORS = {"rays": "RAYS", "camera": "FRONT_FACING_CAMERA"}


class Metadata(BaseModel):
    action_space: list[Action] = Field(min_length=MIN_ACTIONS, max_length=MAX_ACTIONS)
    sensor: list[str] = [SENSORS["camera"]]
    version: float = Field(1, allow_inf_nan=False)


@dataclass(frozen=True)
class Model:
    """Reading a model runs none of its code. Its properties raise InputError for a bad file."""

    name: str
    files: Mapping[str, bytes]
    folder: Path = Path()
    """Where the files came from, for messages."""

    @cached_property
    def sources(self) -> dict[str, str]:
        return {
            name: decode(self.folder / name, content)
            for name, content in self.files.items()
            if name.endswith(".py")
        }

    @cached_property
    def metadata(self) -> Metadata:
        values, path = self.values(METADATA_FILE), self.folder / METADATA_FILE
        if isinstance(values.get("action_space"), dict):
            raise InputError(
                f"{path}: the action space is continuous, and Hairpin trains discrete ones only. "
                'List the actions, as [{"steering_angle": -30, "speed": 1.5}, ...].'
            )
        if str(values.get("training_algorithm", "")).lower() not in ("", "clipped_ppo"):
            raise InputError(
                f'{path}: Hairpin has one training_algorithm. Set it to "clipped_ppo".'
            )
        if isinstance(values.get("sensor"), str):
            values["sensor"] = [values["sensor"]]
        return validated(Metadata, values, str(path))

    @cached_property
    def settings(self) -> Settings:
        path = self.folder / HYPERPARAMETERS_FILE
        return validated(Settings, self.values(HYPERPARAMETERS_FILE), str(path))

    @property
    def actions(self) -> list[Action]:
        return self.metadata.action_space

    @property
    def car(self) -> str:
        return f"v{min(max(int(self.metadata.version), 4), 6)}"

    @property
    def uses_rays(self) -> bool:
        return [sensor.upper() for sensor in self.metadata.sensor] == [SENSORS["rays"]]

    def values(self, file: str) -> dict[str, Any]:
        """A JSON file's object, with its keys in lower case and its nulls left out."""
        given = self._json(file, lambda pairs: {key.strip().lower(): value for key, value in pairs})
        return {key: value for key, value in given.items() if value is not None}

    def with_reward(self, text: str) -> "Model":
        if text == self.sources[REWARD_FILE]:
            return self
        encoding = "utf-8"
        with suppress(SyntaxError):  # obey a coding comment, as Python will when it reads the file
            encoding = tokenize.detect_encoding(BytesIO(text.encode()).readline)[0]
        return self._with_file(REWARD_FILE, text.encode(encoding, "backslashreplace"))

    def with_actions(self, actions: Sequence[Action]) -> "Model":
        if list(actions) == self.actions:
            return self
        return self._with_values(METADATA_FILE, {"action_space": _numbered(actions)})

    def with_car(self, car: str) -> "Model":
        return self if car == self.car else self._with_values(METADATA_FILE, {"version": car[1:]})

    def with_settings(self, settings: Mapping[str, Any]) -> "Model":
        """None takes a key out of the file, so that the default applies."""
        given = self.settings.model_dump(exclude_unset=True)
        changes = {key: value for key, value in settings.items() if value != given.get(key)}
        return self._with_values(HYPERPARAMETERS_FILE, changes) if changes else self

    def save(self, folder: Path) -> None:
        for name, content in self.files.items():
            write_atomically(folder / name, content)

    def save_changes(self, since: "Model", reward_file: Path | None = None) -> list[Path]:
        """Write the files that differ from those of `since`, back where they came from.

        If another editor has changed one meanwhile, a copy of it is kept. Returns those copies.
        """
        present = _files_in(self.folder) | ({REWARD_FILE: reward_file} if reward_file else {})
        copies = []
        for name, content in self.files.items():
            path = present.get(name.lower(), self.folder / name)
            if content == since.files.get(name):
                continue
            if path.exists() and (theirs := read_file(path)) not in (
                since.files.get(name),
                content,
            ):
                names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
                copies.append(next(copy for copy in names if not copy.exists()))
                write_atomically(copies[-1], theirs)
            write_atomically(path, content)
        return copies

    def _json(self, file: str, make_object: Any = dict) -> dict[str, Any]:
        path = self.folder / file
        try:
            values = json.loads(self.files.get(file, b"{}"), object_pairs_hook=make_object)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, {_json_problem(error)}") from None
        except (ValueError, RecursionError):
            raise InputError(f"{path}: not JSON in UTF-8. Save it as UTF-8.") from None
        if not isinstance(values, dict):
            raise InputError(f'{path}: must hold one object, as {{"key": value}}.')
        return values

    def _with_values(self, file: str, changes: Mapping[str, Any]) -> "Model":
        values = self._json(file)
        spelling = {key.strip().lower(): key for key in values}
        for key, value in changes.items():
            values[spelling.get(key, key)] = value
            if value is None:
                del values[spelling.get(key, key)]
        return self._with_file(file, _json_bytes(values))

    def _with_file(self, file: str, content: bytes) -> "Model":
        return replace(self, files={**self.files, file: content})


def new_model(template: str = "starter", sensor: str = "rays") -> Model:
    metadata = {
        "action_space": _numbered(STARTER_ACTIONS),
        "action_space_type": "discrete",
        "sensor": [SENSORS[sensor]],
        "neural_network": "DEEP_CONVOLUTIONAL_NETWORK_SHALLOW",
        "training_algorithm": "clipped_ppo",
        "version": "5",
    }
    files = {
        REWARD_FILE: template_source(template).encode(),
        METADATA_FILE: _json_bytes(metadata),
        HYPERPARAMETERS_FILE: _json_bytes({}),
    }
    return Model(template, files)


def load_model(path: Path) -> Model:
    """From a folder, or from a reward file with whichever of the other two lie beside it."""
    path = path.expanduser()
    if not path.exists():
        raise InputError(f"{path}: no such folder. Make a model with `hairpin new DIR`.")
    folder = path if path.is_dir() else path.parent
    present, files = _files_in(folder), {}
    name = folder.resolve().name
    if path.is_file() and path.suffix.lower() == ".py":
        present[REWARD_FILE], files = path, dict(new_model().files)
        name = name if path.name.lower() == REWARD_FILE else path.stem
    for file in (REWARD_FILE, METADATA_FILE, HYPERPARAMETERS_FILE):
        if file in present:
            files[file] = read_file(present[file])
        elif file not in files and file != HYPERPARAMETERS_FILE:
            raise InputError(f"{folder} has no {file}. `hairpin new DIR` writes one to start from.")
    model = _with_imported_files(Model(name, files, folder), present)
    _ = model.metadata, model.settings
    return model


def _with_imported_files(model: Model, present: Mapping[str, Path]) -> Model:
    for file, text in model.sources.items():
        with suppress(RewardError):  # a syntax error is reported when the reward is checked or run
            for module, _ in imports(parse(file, text)):
                sibling = present.get(f"{module}.py".lower())
                if sibling and sibling.stem == module and f"{module}.py" not in model.files:
                    extended = model._with_file(f"{module}.py", read_file(sibling))
                    return _with_imported_files(extended, present)
    return model


def _files_in(folder: Path) -> dict[str, Path]:
    return {file.name.lower(): file for file in sorted(folder.glob("*")) if file.is_file()}


def _numbered(actions: Sequence[Action]) -> list[dict[str, Any]]:
    return [action.model_dump() | {"index": index} for index, action in enumerate(actions)]


def _json_bytes(values: Mapping[str, Any]) -> bytes:
    return (json.dumps(values, indent=2) + "\n").encode()


def _json_problem(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    remedy = "Mend the JSON there."
    if not error.doc.strip():
        remedy = "The file is empty: it needs at least {}."
    elif after.startswith(("//", "/*", "#")):
        remedy = "JSON allows no comments: delete this one."
    elif after.startswith(",") or (before.endswith(",") and after.startswith(("}", "]"))):
        remedy = "Delete the comma after the last item."
    elif "delimiter" in error.msg and "','" in error.msg:
        remedy = "Add a comma after the item before."
    return f"line {error.lineno}, column {error.colno}: {error.msg}. {remedy}"
