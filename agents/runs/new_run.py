"""Start a run: check what it is given, take any weights that it inherits, and write its folder."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from agents.deep.architecture import Architecture, for_new_actions, for_new_rays
from agents.deep.experience import LearnerState
from agents.deep.hyperparameters import Hyperparameters, tuned_for
from agents.deep.schedules import fine_tuning_steps
from agents.garage.cars import load_car
from agents.garage.embedded_line import fitted
from agents.garage.loading import load_model
from agents.garage.metadata import SENSORS
from agents.garage.model import Model, new_model
from agents.garage.settings import Settings
from agents.rewards import template_source
from agents.rewards.line_block import origin_of
from agents.runs.checkpoint import Checkpoint, Tally
from agents.runs.run import Record, Run, runs_home
from agents.runs.tensorboard_log import require_tensorboard
from agents.training.endless import endless_settings
from sim.race.cars import Car
from sim.race.recording import Lap
from sim.usercode.faults import REWARD_FILE
from sim.usercode.source import parse
from tracks.errors import InputError
from tracks.formats import npy_bytes
from tracks.storage import fill_folder, write_atomically
from tracks.track import Track
from tracks.validation import validated


def chosen_model(
    path: Path | None, template: str | None, tracks: Sequence[Track], parent: Run | None
) -> tuple[Model, Sequence[Track]]:
    """And its tracks. Whatever is not given comes from the parent, or is our usual."""
    if path:
        model = load_model(path, template)
    elif parent:
        model = parent.model.with_reward(template_source(template)) if template else parent.model
    else:
        model = new_model(
            template or ("generalist" if any(t.is_endless for t in tracks) else "starter")
        )
    return model, tracks or (parent.tracks if parent else [model.home_track()])


def create_run(
    model: Model,
    tracks: Sequence[Track],
    *,
    seed: int = 0,
    car: str | tuple[str, Car] | None = None,
    sensor: str | None = None,
    tuned: bool = False,
    overrides: Mapping[str, Any] | None = None,
    start_from: Run | None = None,
    lessons: Sequence[Lap] = (),
    out: Path | None = None,
) -> Run:
    """Check everything that can be checked without running the reward, then write the folder."""
    if (is_endless := any(track.is_endless for track in tracks)) and len(tracks) > 1:
        raise InputError("The track `generated` is many circuits already. Give no other with it.")
    if sensor and sensor not in SENSORS:
        raise InputError(f"No sensor is called {sensor}. Choose from {', '.join(SENSORS)}.")
    for file, text in model.sources.items():
        parse(file, text)
    # A run that takes its parent's model takes what was overridden in it too.
    is_parents = start_from and start_from.model.folder == model.folder
    parent = start_from.record if start_from and is_parents else None
    overrides = {**(parent.overrides if parent else {}), **(overrides or {})}
    if parent and not car:
        car, handling = parent.car, parent.handling
    else:
        car, handling = car if isinstance(car, tuple) else load_car(car or model.car)
    sensors = [SENSORS[sensor]] if sensor else parent.sensor if parent else model.metadata.sensor
    ignored = set(Hyperparameters.model_fields) if tuned else None
    given = model.settings.model_dump(exclude_unset=True, exclude=ignored) | overrides
    architecture = model.metadata.architecture(sensors, validated(Settings, given))
    defaults = tuned_for(architecture.image, model.metadata.training_algorithm)
    defaults |= endless_settings(bool(architecture.image)) if is_endless else {}
    facts = {
        "model": model.name,
        "tracks": [track.name for track in tracks],
        "is_endless": is_endless,
        "car": car,
        "handling": handling,
        "sensor": sensors,
        "seed": seed,
        "settings": validated(Settings, defaults | given),
        "overrides": overrides,
        "started_from": start_from.reference if start_from else None,
    }
    record = validated(Record, facts)
    model = fitted(model, tracks, handling, record.settings)
    if record.settings.widen_to and not origin_of(model.sources[REWARD_FILE]):
        raise InputError("widen_to needs a reward with a racing line, such as the playbook's.")
    if (
        is_endless
        and (record.settings.num_episodes_between_training or record.settings.fleet_size) < 2
    ):
        raise InputError("The track `generated` needs two cars or more. Try --tuned.")
    if record.settings.tensorboard:
        require_tensorboard()
    inherited = _inherited(start_from, model, architecture) if start_from else None

    files = {f"model/{name}": content for name, content in model.files.items()}
    files |= {f"tracks/{index}.npy": npy_bytes(track) for index, track in enumerate(tracks)}
    if lessons:
        np.save(content := BytesIO(), np.concatenate([lap.moments for lap in lessons]))
        files["lessons.npy"] = content.getvalue()
    if inherited:
        files["checkpoints/last.safetensors"] = inherited.content()
    files["run.json"] = record.content()  # the last, since it is what makes the folder a run

    run = Run(out.resolve() if out else claim_folder(f"{model.name}-{tracks[0].name}"), record)
    fill_folder(run.folder, files, is_ours=not out)
    run.tracks = list(tracks)  # with their notes, which the files do not hold
    if run.reference != run.folder.name:
        with suppress(OSError):  # the run is whole without it
            write_atomically(run.link, bytes(run.folder))
    return run


def _inherited(parent: Run, model: Model, architecture: Architecture) -> Checkpoint:
    old = parent.architecture
    for what, differs in (
        ("sensors", old.sensors.image_shape != architecture.sensors.image_shape),
        ("sensors", old.sensors.lidar_size != architecture.sensors.lidar_size),
        ("layers", old.layers != architecture.layers),
        ("kind of actions or algorithm", old.head != architecture.head),
    ):
        if differs:
            raise InputError(
                f"The weights of {parent.name} do not fit this model: the two differ in "
                f"their {what}. Make them alike, or leave out --from."
            )
    best = parent.checkpoint("best")
    weights = for_new_rays(
        best.learner.weights, old.sensors.rays_size, architecture.sensors.rays_size
    )
    if architecture.head == "categorical":
        weights = for_new_actions(weights, parent.model.space.table, model.space.table)
    learner = LearnerState(weights, {}, best.learner.reward_scale, fine_tuning_steps(architecture))
    return Checkpoint(learner, Tally(reward_digest=best.tally.reward_digest))


def claim_folder(label: str) -> Path:
    name = datetime.now().strftime("%Y%m%d-%H%M%S-") + re.sub(r"\W+", "-", label)[:50].strip("-")
    for attempt in count(1):
        folder = runs_home() / (name if attempt == 1 else f"{name}-{attempt}")
        if not folder.exists():
            with suppress(FileExistsError):  # another process was quicker
                folder.mkdir(parents=True)
                break
    return folder.resolve()
