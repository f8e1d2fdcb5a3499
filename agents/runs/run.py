"""A run: a folder with all that is needed to evaluate it or carry on. Opening it runs no code."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter, field_serializer

from agents.deep.architecture import Architecture, fits
from agents.garage.loading import load_model
from agents.garage.metadata import SensorNames
from agents.garage.model import Model
from agents.garage.settings import Settings
from agents.runs.checkpoint import Checkpoint, Tally, load_checkpoint
from agents.runs.convergence import Standing
from agents.runs.metrics import Metrics
from sim.race.cars import Car
from sim.usercode.faults import REWARD_FILE
from tracks.errors import InputError
from tracks.formats import read_track
from tracks.storage import data_home, naming, read_versioned, write_atomically
from tracks.track import Track
from tracks.validation import validated

FORMAT = 1
SHIPPED = Path(__file__).resolve().parents[1] / "generalists"
LOCK_FILE = ".lock"
RUN_ENTRIES = (
    *("run.json", "model", "tracks", "checkpoints", "metrics.jsonl", "episodes"),
    *("earlier_rewards", "printed.log", "lessons.npy", "tensorboard", LOCK_FILE),
)


class Budget(BaseModel):
    """Limits on a run's totals. Training stops at the first that it reaches."""

    steps: int | None = Field(default=None, gt=0)
    seconds: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    episodes: int | None = Field(default=None, gt=0)

    def shares(self, tally: Tally) -> dict[str, float]:
        return {name: getattr(tally, name) / limit for name, limit in self if limit is not None}


class Record(BaseModel):
    """The content of run.json."""

    format: int = FORMAT
    label: str | None = None
    """The name that the user gave it."""
    created: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    model: str
    tracks: list[str] = Field(min_length=1)
    is_endless: bool = False
    """Its one track stands for an endless supply of generated ones."""
    car: str
    handling: Car
    """The car's own values, so that a run keeps the car that it learned in."""
    sensor: SensorNames
    seed: int = Field(ge=0, lt=2**63)
    settings: Settings
    """As trained: the model's own, with the defaults and any overrides filled in."""
    overrides: dict[str, Any] = {}
    """The settings that were given in place of the model's."""
    started_from: str | None = None
    """A folder's name in the data folder, or its whole path."""
    budget: Budget = Budget()
    stopped_because: str | None = None
    standing: Standing = Standing()

    @field_serializer("handling")
    def _by_name(self, handling: Car) -> dict[str, float]:
        return handling._asdict()

    def content(self) -> bytes:
        return self.model_dump_json(indent=2).encode()


@dataclass
class Run:
    folder: Path
    record: Record

    @property
    def name(self) -> str:
        return self.record.label or self.folder.name

    @property
    def reference(self) -> str:
        """What its children call it. The data folder can be moved without breaking that."""
        is_at_home = self.is_shipped or self.folder.parent == runs_home().resolve()
        return self.folder.name if is_at_home else str(self.folder)

    @property
    def is_shipped(self) -> bool:
        return self.folder.parent == SHIPPED

    @property
    def parent_folder(self) -> Path | None:
        parent = self.record.started_from
        if parent and not Path(parent).is_absolute() and (SHIPPED / parent).is_dir():
            return SHIPPED / parent
        return (runs_home() / parent).resolve() if parent else None

    @property
    def link(self) -> Path:
        """The file that lists a run which lies outside the data folder."""
        return runs_home() / f"{hashlib.sha256(bytes(self.folder)).hexdigest()[:16]}.link"

    @contextmanager
    def locked(self, patience: float = 0) -> Iterator[None]:
        from filelock import FileLock, Timeout  # slow to import

        if self.is_shipped:
            raise InputError(
                f"{self.name} comes with Hairpin, and stays as it is. "
                f"Start a run of your own from it: `hairpin train --from {self.name}`."
            )
        try:
            with FileLock(self.folder / LOCK_FILE, timeout=patience):
                yield
        except Timeout:
            raise InputError(f"{self.folder} is being trained already. Stop that first.") from None

    @cached_property
    def model(self) -> Model:
        return replace(load_model(self.folder / "model"), name=self.record.model)

    @cached_property
    def tracks(self) -> list[Track]:
        return [
            replace(
                read_track(self.folder / "tracks" / f"{index}.npy"),
                name=name,
                is_endless=self.record.is_endless,
            )
            for index, name in enumerate(self.record.tracks)
        ]

    @cached_property
    def architecture(self) -> Architecture:
        return self.model.metadata.architecture(self.record.sensor, self.record.settings)

    @property
    def reels(self) -> Path:
        return self.folder / "episodes"

    @property
    def lessons(self) -> Path:
        """If it exists, the person's laps that the first weights were copied from."""
        return self.folder / "lessons.npy"

    def checkpoint_path(self, name: str) -> Path:
        return self.folder / "checkpoints" / f"{name}.safetensors"

    def checkpoint(self, name: str) -> Checkpoint:
        checkpoint = load_checkpoint(path := self.checkpoint_path(name))
        if not fits(checkpoint.learner.weights, self.architecture):
            raise InputError(
                f"{path} does not fit the run's model. If you have changed its actions or network "
                "there, put them back, and start a changed model from it with --from."
            )
        return checkpoint

    def note(self, **changes: Any) -> None:
        self.record = self.record.model_copy(update=changes)
        write_atomically(self.folder / "run.json", self.record.content())

    def metrics(self) -> list[Metrics]:
        rows, reader = [], TypeAdapter(Metrics)
        with suppress(FileNotFoundError), (self.folder / "metrics.jsonl").open("rb") as lines:
            for line in lines:
                with suppress(ValueError):  # a line cut short by a crash
                    rows.append(reader.validate_json(line))
        return rows

    def append_metrics(self, rows: Sequence[Metrics]) -> None:
        with naming(path := self.folder / "metrics.jsonl"), path.open("ab") as file:
            file.write(_lines(rows))

    def rewind_metrics(self, steps: int) -> None:
        """Drop what was logged after the checkpoint that training resumes from."""
        kept = [row for row in self.metrics() if row.steps <= steps]
        write_atomically(self.folder / "metrics.jsonl", _lines(kept))

    def replace_reward(self, edited: Model) -> None:
        """Take the reward of `edited`, and keep the one that it replaces."""
        earlier = self.model.files[REWARD_FILE]
        if earlier != edited.files[REWARD_FILE]:
            kept = self.folder / "earlier_rewards"
            write_atomically(kept / f"{len(list(kept.glob('*.py'))) + 1}.py", earlier)
        sources = {name: edited.files[name] for name in edited.sources}
        self.model = replace(self.model, files={**self.model.files, **sources})
        self.model.save(self.folder / "model")


def open_run(name_or_path: str | Path) -> Run:
    """By its path, or by its name among the user's runs and then ours."""
    for folder in Path(name_or_path).expanduser(), runs_home() / name_or_path:
        if (file := folder / "run.json").is_file():
            facts = read_versioned(file, FORMAT, "is damaged. Restore it from a copy.")
            return Run(folder.resolve(), validated(Record, facts, str(file)))
    named = []
    for folder in run_folders():
        with suppress(InputError):
            named += [run for run in [open_run(folder)] if run.name == str(name_or_path)]
    if len(named) > 1:
        folders = " or ".join(str(run.folder) for run in named)
        raise InputError(f"Several runs are called {name_or_path}. Give its folder: {folders}.")
    if not named and (folder := SHIPPED / str(name_or_path).lower()) in shipped_folders():
        return open_run(folder)
    if not named:
        raise InputError(
            f"{name_or_path} is not a run: it has no run.json. Give the folder that "
            "`hairpin train` printed, or a name from `hairpin runs`."
        )
    return named[0]


def runs_home() -> Path:
    return data_home() / "runs"


def shipped_folders() -> list[Path]:
    return sorted(file.parent for file in SHIPPED.glob("*/run.json"))


def run_folders() -> list[Path]:
    """Those in the data folder, and those that were written elsewhere and are still there."""
    folders = [*runs_home().glob("*/")]
    folders += [Path(os.fsdecode(link.read_bytes())) for link in runs_home().glob("*.link")]
    return list(dict.fromkeys(f.resolve() for f in folders if os.access(f / "run.json", os.F_OK)))


def latest_run() -> Run:
    """The last to be trained."""
    trained = [file for folder in run_folders() for file in folder.glob("metrics.jsonl")]
    if not trained:
        raise InputError("There is no run to resume yet. Train one first.")
    return open_run(max(trained, key=lambda file: file.stat().st_mtime).parent)


def _lines(rows: Sequence[Metrics]) -> bytes:
    return "".join(json.dumps(asdict(row)) + "\n" for row in rows).encode()
