"""A model: DeepRacer's three files and any run.env, kept byte for byte until one is edited."""

import json
import tokenize
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

from agents.deep.architecture import SHALLOW
from agents.deep.hyperparameters import tuned_for
from agents.garage.actions import (
    GENERALIST_ACTIONS,
    STARTER_ACTIONS,
    Action,
    ActionSpace,
    Ranges,
    space_of,
)
from agents.garage.metadata import SENSORS, Metadata, read_metadata
from agents.garage.run_env import RUN_ENV_FILE, RunEnv, read_run_env
from agents.garage.settings import Settings
from agents.rewards import TEMPLATE_RACES, template_name, template_source
from sim.usercode.faults import REWARD_FILE
from sim.usercode.source import decode
from tracks.errors import InputError
from tracks.library import DEFAULT_TRACK, load_track
from tracks.storage import json_object, write_atomically, write_edited
from tracks.track import Track
from tracks.validation import validated

METADATA_FILE, HYPERPARAMETERS_FILE = "model_metadata.json", "hyperparameters.json"


@dataclass(frozen=True)
class Model:
    """Reading a model runs none of its code. Its properties raise InputError for a bad file."""

    name: str
    files: Mapping[str, bytes]
    folder: Path = Path()
    places: Mapping[str, Path] = field(default_factory=dict, compare=False)
    """Where each file lay, by its name in lower case."""

    def path(self, file: str) -> Path:
        """A file that is yet to be written goes beside the metadata."""
        beside = self.places.get(METADATA_FILE, self.folder / METADATA_FILE).with_name(file)
        return self.places.get(file.lower(), beside)

    @cached_property
    def sources(self) -> dict[str, str]:
        return {
            name: decode(self.path(name), content)
            for name, content in self.files.items()
            if name.endswith(".py")
        }

    @cached_property
    def metadata(self) -> Metadata:
        return read_metadata(self.values(METADATA_FILE), str(self.path(METADATA_FILE)))

    @cached_property
    def run_env(self) -> RunEnv:
        return read_run_env(self.path(RUN_ENV_FILE), self.files.get(RUN_ENV_FILE, b""))

    @cached_property
    def own_settings(self) -> dict[str, Any]:
        """Those that hyperparameters.json gives. They outrank run.env's."""
        values, path = self.values(HYPERPARAMETERS_FILE), self.path(HYPERPARAMETERS_FILE)
        return validated(Settings, values, str(path)).model_dump(exclude_unset=True)

    @cached_property
    def settings(self) -> Settings:
        return validated(Settings, self.run_env.conditions | self.own_settings)

    @property
    def actions(self) -> list[Action] | Ranges:
        return self.metadata.action_space

    @cached_property
    def space(self) -> ActionSpace:
        return space_of(self.actions)

    @property
    def car(self) -> str:
        return f"v{min(max(int(self.metadata.version), 4), 6)}"

    @property
    def uses_rays(self) -> bool:
        return SENSORS["rays"] in self.metadata.sensor

    @property
    def tuned_settings(self) -> dict[str, Any]:
        """Where our values for its sensor and algorithm differ from the defaults."""
        image = None if self.uses_rays else self.settings.image
        return tuned_for(image, self.metadata.training_algorithm)

    @property
    def gamma(self) -> float:
        """The discount factor that it would train with."""
        given = self.settings.model_dump(exclude_unset=True)
        return validated(Settings, self.tuned_settings | given).discount_factor

    def home_track(self) -> Track:
        """The one that run.env names, or that the model was made for, or else our default."""
        try:
            return load_track(self.run_env.world or self.metadata.track or DEFAULT_TRACK)
        except InputError as error:
            file = self.path(RUN_ENV_FILE if self.run_env.world else METADATA_FILE)
            raise InputError(f"{file}: {error} Or give --track.") from None

    def made_for(self, track: str) -> "Model":
        """`track` is a name or a path. It becomes the model's own, unless run.env names one."""
        path = Path(track).expanduser()
        return self.with_metadata(track=str(path.resolve()) if path.is_file() else track)

    def values(self, file: str) -> dict[str, Any]:
        """A JSON file's object, with its keys in lower case and its nulls left out."""
        given = self.as_written(
            file, lambda pairs: {key.strip().lower(): value for key, value in pairs}
        )
        return {key: value for key, value in given.items() if value is not None}

    def with_reward(self, text: str) -> "Model":
        if text == self.sources[REWARD_FILE]:
            return self
        encoding = "utf-8"
        with suppress(SyntaxError):  # obey a coding comment, as Python will when it reads the file
            encoding = tokenize.detect_encoding(BytesIO(text.encode()).readline)[0]
        return self.with_file(REWARD_FILE, text.encode(encoding, "backslashreplace"))

    def with_metadata(self, **values: Any) -> "Model":
        """Only the values that differ are written."""
        changes = {key: v for key, v in values.items() if v != getattr(self.metadata, key)}
        if "action_space" in changes:
            changes |= action_values(changes["action_space"])
        return self.with_values(METADATA_FILE, changes) if changes else self

    def with_car(self, car: str) -> "Model":
        return self if car == self.car else self.with_values(METADATA_FILE, {"version": car[1:]})

    def with_settings(self, settings: Mapping[str, Any]) -> "Model":
        """None takes a key out of the file, so that the default applies."""
        given = self.own_settings
        changes = {key: value for key, value in settings.items() if value != given.get(key)}
        return self.with_values(HYPERPARAMETERS_FILE, changes) if changes else self

    def save(self, folder: Path) -> None:
        for name, content in self.files.items():
            write_atomically(folder / name, content)

    def save_changes(self, since: "Model") -> list[Path]:
        """Write the files that differ from those of `since`, back where they came from.

        If another editor has changed one meanwhile, a copy of it is kept. Returns those copies.
        """
        copies = []
        for name, content in self.files.items():
            if content != (opened := since.files.get(name)):
                copies += write_edited(self.path(name), content, opened)
        return copies

    def as_written(self, file: str, make_object: Any = dict) -> dict[str, Any]:
        return json_object(self.path(file), self.files.get(file, b"{}"), make_object)

    def with_values(self, file: str, changes: Mapping[str, Any]) -> "Model":
        values = self.as_written(file)
        spelling = {key.strip().lower(): key for key in values}
        for key, value in changes.items():
            values[spelling.get(key, key)] = value
            if value is None:
                del values[spelling.get(key, key)]
        return self.with_file(file, json_bytes(values))

    def with_file(self, file: str, content: bytes) -> "Model":
        return replace(self, files={**self.files, file: content})


def new_model(template: str = "starter", sensor: str = "rays") -> Model:
    is_generalist = template_name(template) == "generalist"
    metadata = {
        **action_values(GENERALIST_ACTIONS if is_generalist else STARTER_ACTIONS),
        "sensor": [SENSORS[sensor]],
        "neural_network": SHALLOW,
        "training_algorithm": "clipped_ppo",
        "version": "5",
    }
    files = {
        REWARD_FILE: template_source(template).encode(),
        METADATA_FILE: json_bytes(metadata),
        HYPERPARAMETERS_FILE: json_bytes(TEMPLATE_RACES.get(template_name(template), {})),
    }
    return Model(template, files)


def action_values(actions: list[Action] | Ranges) -> dict[str, Any]:
    """As model_metadata.json holds them."""
    if isinstance(actions, Ranges):
        return {"action_space": actions.model_dump(), "action_space_type": "continuous"}
    numbered = [action.model_dump() | {"index": index} for index, action in enumerate(actions)]
    return {"action_space": numbered, "action_space_type": "discrete"}


def json_bytes(values: Mapping[str, Any]) -> bytes:
    return (json.dumps(values, indent=2) + "\n").encode()
