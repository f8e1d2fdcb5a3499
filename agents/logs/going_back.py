"""A run's three files, made valid for DeepRacer. One that is valid already stays byte for byte."""

from typing import Any

from agents.garage.check import DEEPRACER_RANGES
from agents.garage.metadata import SENSORS
from agents.garage.model import (
    HYPERPARAMETERS_FILE,
    METADATA_FILE,
    Model,
    action_values,
    json_bytes,
)
from agents.garage.run_env import RUN_ENV_FILE
from agents.garage.settings import Settings
from agents.runs.run import Run
from sim.race.cars import CARS

DRFC_DEFAULTS = {
    "batch_size": 64,
    "beta_entropy": 0.01,
    "discount_factor": 0.99,
    "e_greedy_value": 0.05,
    "epsilon_steps": 10_000,
    "exploration_type": "categorical",
    "loss_type": "huber",
    "lr": 0.0003,
    "num_episodes_between_training": 20,
    "num_epochs": 5,
    "sac_alpha": 0.2,
    "stack_size": 1,
    "term_cond_avg_score": 350.0,
    "term_cond_max_episodes": 1000,
}
ASSUMED = {"training_algorithm": "clipped_ppo", "action_space_type": "discrete"}
"""What DeepRacer takes a key of the metadata to be, if it is absent."""


def for_deepracer(run: Run) -> tuple[Model, list[str]]:
    """With notes on what was changed."""
    model, notes = run.model, list[str]()
    files = {name: content for name, content in model.files.items() if name != RUN_ENV_FILE}
    for file, values in (
        (METADATA_FILE, _metadata(run, notes)),
        (HYPERPARAMETERS_FILE, _hyperparameters(run, notes)),
    ):
        if values != model.as_written(file):
            files[file] = json_bytes(values)
    return Model(model.name, files), notes


def _metadata(run: Run, notes: list[str]) -> dict[str, Any]:
    model, sensor = run.model, run.record.sensor
    if sensor[0] == SENSORS["rays"]:
        sensor = model.metadata.sensor
        sensor = [SENSORS["camera"], *sensor[1:]] if model.uses_rays else sensor
        notes.append(f"It trained with RAYS, which DeepRacer lacks. The files name {sensor[0]}.")
    written = model.values(METADATA_FILE)
    needed = {
        "sensor": [name.lower() if name == "OBSERVATION" else name for name in sensor],
        "neural_network": model.metadata.neural_network,
        "training_algorithm": model.metadata.training_algorithm,
        **action_values(model.actions),
    }
    if written["action_space"] == model.metadata.model_dump()["action_space"]:
        del needed["action_space"]  # it needs no indices
    car = run.record.car if run.record.car in CARS else model.car
    if car != model.car or "version" not in written:  # with none, the car is older than ours
        needed["version"] = car[1:]
    changes = {key: value for key, value in needed.items() if (ASSUMED | written).get(key) != value}
    if others := sorted(changes.keys() - {"sensor"}):
        notes.append(f"{METADATA_FILE} now spells out {', '.join(others)} as it trained.")
    return {key: value for key, value in (written | changes).items() if key != "track"}


def _hyperparameters(run: Run, notes: list[str]) -> dict[str, Any]:
    model, trained = run.model, run.record.settings
    written = model.values(HYPERPARAMETERS_FILE)
    given = model.own_settings | {key: getattr(trained, key) for key in run.record.overrides}
    ours = Settings.model_fields.keys() - DRFC_DEFAULTS.keys()
    values, replaced = {key: value for key, value in written.items() if key not in ours}, []
    for key, default in DRFC_DEFAULTS.items():
        value = given.get(key)
        low, high = DEEPRACER_RANGES.get(key, (value, value))
        if value is None or not low <= value <= high:
            if value is not None or getattr(trained, key, default) != default:
                values[key] = default
                replaced.append(f"{key} {default}")
        elif (value, values.get(key)) != ("categorical", "additive_noise"):
            values[key] = value
    if not replaced:
        return values
    notes.append(
        "DeepRacer's defaults stand in for values that were Hairpin's own or that AWS "
        f"refuses: {', '.join(replaced)}."
    )
    return DRFC_DEFAULTS | values
