"""A sweep's TOML file, and the trials that it asks for."""

import hashlib
import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, Field

from agents.garage.actions import PRESETS
from agents.garage.cars import load_car
from agents.garage.loading import load_model
from agents.garage.model import METADATA_FILE, Model, new_model
from agents.garage.settings import Settings
from agents.rewards import reward_source
from sim.race.cars import Car
from tracks.errors import InputError
from tracks.library import load_track
from tracks.storage import read_file
from tracks.track import Track
from tracks.validation import ANY_CASE, require_known, validated

MAX_TRIALS = 20_000
OWN = "model"
"""Among rewards or action spaces: the model's own."""

Item = TypeVar("Item")
OneOrMore = Annotated[
    list[Item], BeforeValidator(lambda v: v if isinstance(v, list) else [v]), Field(min_length=1)
]


class Spec(BaseModel):
    model: str | None = None
    rewards: OneOrMore[str] = [OWN]
    actions: OneOrMore[str] = [OWN]
    sensors: OneOrMore[Annotated[Literal["rays", "camera", "stereo"], ANY_CASE]] | None = None
    hyperparameters: dict[str, OneOrMore[Any]] = {}
    tracks: OneOrMore[str] | None = None
    eval_tracks: OneOrMore[str] | None = None
    car: str | None = None
    tuned: bool = False
    seeds: Annotated[
        list[Annotated[int, Field(ge=0, lt=2**63)]],
        BeforeValidator(
            lambda v: [*range(min(int(v), MAX_TRIALS + 1))] if str(v).isdecimal() else v
        ),
        Field(min_length=1),
    ] = [0, 1, 2, 3, 4]
    steps: int = Field(default=1_000_000, gt=0)


@dataclass(frozen=True, eq=False)
class Variant:
    label: str
    choices: dict[str, Any]
    model: Model
    sensor: str | None
    overrides: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Trial:
    """All that a worker needs, so that it shares no disk."""

    variant: Variant
    track: Track
    eval_tracks: list[Track]
    seed: int
    steps: int
    car: tuple[str, Car]
    tuned: bool

    @cached_property
    def key(self) -> str:
        """The same for the same work, which is how a sweep resumes."""
        variant, roads = (
            self.variant,
            [(t.digest, t.is_endless) for t in (self.track, *self.eval_tracks)],
        )
        recipe = (
            sorted(variant.model.files.items()),
            variant.sensor,
            sorted(variant.overrides.items()),
        )
        facts = _version(), recipe, roads, self.seed, self.steps, self.car[1], self.tuned
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


class Sweep(NamedTuple):
    name: str
    variants: list[Variant]
    trials: list[Trial]
    """Seed by seed, so that an unfinished sweep is still a fair one."""


_version = cache(lambda: version("hairpin"))


def read_sweep(path: Path) -> Sweep:
    try:
        values = tomllib.loads(read_file(path).decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError, RecursionError) as error:
        raise InputError(
            f"{path}: not TOML in UTF-8 ({error}). Text needs quotes, and a Windows path needs "
            "'single' ones."
        ) from None
    if not values:
        raise InputError(f'{path} is empty. It needs a line such as: rewards = ["starter", "a.py"]')
    try:
        return sweep_of(path.stem, values, path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def sweep_of(
    name: str,
    values: Mapping[str, Any],
    folder: Path = Path(),
    model: Model | None = None,
    track: Track | None = None,
) -> Sweep:
    """Paths are relative to `folder`. `model` and `track` serve unless `values` names others."""
    values = _in_lower_case(values)
    require_known(values, Spec.model_fields)
    spec = validated(Spec, values)
    axes: dict[str, list[Any]] = {
        "reward": spec.rewards,
        "actions": spec.actions,
        "sensor": spec.sensors or [None],
    }
    settings = _in_lower_case(spec.hyperparameters)
    require_known(settings, Settings.model_fields)
    axes = {name: _distinct(options) for name, options in (axes | settings).items()}
    seeds = _distinct(spec.seeds)
    count = math.prod(map(len, axes.values())) * len(spec.tracks or [0]) * len(seeds)
    if count > MAX_TRIALS:
        raise InputError(f"that is {count:,} trials or more. The limit is {MAX_TRIALS:,}.")

    base = (
        load_model(folder / Path(spec.model).expanduser()) if spec.model else model or new_model()
    )
    tracks = [_track(name, folder) for name in _distinct(spec.tracks or [])] or [
        track or base.home_track()
    ]
    judged_on = [_track(name, folder) for name in spec.eval_tracks or ()]
    car = load_car(_beside(spec.car, folder) if spec.car else base.car)
    models = {
        (reward, actions): _model(base, reward, actions, folder)
        for reward, actions in product(axes["reward"], axes["actions"])
    }
    variants = []
    for picked in product(*axes.values()):
        chosen = dict(zip(axes, picked, strict=True))
        varied = {name: value for name, value in chosen.items() if len(axes[name]) > 1}
        label = " · ".join(
            str(value) if name in ("reward", "sensor") else f"{name} {value}"
            for name, value in varied.items()
        )
        overrides = validated(Settings, {name: chosen[name] for name in settings}).model_dump(
            exclude_unset=True
        )
        built = models[chosen["reward"], chosen["actions"]]
        variants.append(Variant(label or base.name, varied, built, chosen["sensor"], overrides))
    trials = [
        Trial(variant, road, judged_on or [road], seed, spec.steps, car, spec.tuned)
        for seed, road, variant in product(seeds, tracks, variants)
    ]
    return Sweep(name, variants, trials)


def _model(base: Model, reward: str, actions: str, folder: Path) -> Model:
    model = base if reward.lower() == OWN else base.with_reward(reward_source(reward, folder))
    if actions.lower() == OWN:
        return model
    if actions.lower() in PRESETS:
        return model.with_metadata(action_space=PRESETS[actions.lower()])
    path = folder / Path(actions).expanduser()
    if path.suffix.lower() != ".json":
        raise InputError(
            f"{actions} is no action space. Give {OWN}, {', '.join(PRESETS)} or a .json file."
        )
    holder = Model("", {METADATA_FILE: read_file(path)}, places={METADATA_FILE: path})
    return model.with_metadata(action_space=holder.actions)


def _track(name: str, folder: Path) -> Track:
    return load_track(_beside(name, folder))


def _beside(name: str, folder: Path) -> str:
    return (
        str(folder / Path(name).expanduser())
        if Path(name).suffix.lower() in (".npy", ".csv", ".json")
        else name
    )


def _in_lower_case(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key.strip().lower().replace("-", "_"): value for key, value in values.items()}


def _distinct(options: list[Any]) -> list[Any]:
    return list({repr(option): option for option in options}.values())
