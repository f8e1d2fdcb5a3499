"""The functions that `import hairpin` offers. See docs/python.md."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from agents.deep.policy import Policy
from agents.evaluation.tour import plan_tour
from agents.garage.conditions import EVALUATION_SETTINGS, Race
from agents.garage.settings import Settings
from agents.racing.checkpoints import load_learner
from agents.runs.new_run import chosen_model, create_run
from agents.runs.run import Budget, open_run
from agents.training.messages import Summary
from agents.training.starting import plan_budget, start_training
from sim.race.sensors import Observations
from tracks.errors import InputError as InputError
from tracks.library import load_track
from tracks.validation import require_known, validated

Place = str | Path


def train(
    model: Place | None = None,
    track: Place | Sequence[Place] = (),
    *,
    steps: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
    car: str | None = None,
    sensor: str | None = None,
    template: str | None = None,
    tuned: bool = False,
    start_from: Place | None = None,
    out: Place | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """As `hairpin train`. Returns what its --json prints; "run" is the run's folder."""
    require_known(settings, Settings.model_fields)
    validated(Budget, {"steps": steps, "seconds": seconds})
    parent = open_run(start_from) if start_from else None
    chosen, tracks = chosen_model(
        Path(model) if model else None, template, [*map(load_track, _listed(track))], parent
    )
    run = create_run(
        chosen, tracks, seed=seed, car=car, sensor=sensor, tuned=tuned, overrides=settings,
        start_from=parent, out=Path(out).expanduser() if out else None,
    )  # fmt: skip
    with start_training(run, plan_budget(run, steps, seconds)) as job:
        return asdict(job.result(Summary))


def evaluate(
    run: Place,
    track: Place | Sequence[Place] = (),
    *,
    both_directions: bool = False,
    trials: int = 5,
    car: str | None = None,
    seed: int = 0,
    **settings: Any,
) -> dict[str, Any]:
    """As `hairpin eval`. Returns what its --json prints."""
    require_known(settings, EVALUATION_SETTINGS)
    if not (1 <= trials <= 1000 and seed >= 0):
        raise InputError("Give 1 to 1,000 trials, and a seed of 0 or more.")
    tour = plan_tour(open_run(run), _listed(track), both_directions, car, trials, seed, settings)
    with tour.start() as job:
        return tour.summary(job.result(list))


class LoadedPolicy:
    """Call it with an observation of Hairpin/Circuit-v0, or a batch, for its best action."""

    def __init__(self, run: Place, checkpoint: str) -> None:
        opened = open_run(run)
        learner, record = load_learner(opened, checkpoint), opened.record
        self._policy, self._sensors = (
            Policy(learner.weights, learner.architecture),
            learner.architecture.sensors,
        )
        race = record.settings.model_dump(
            include={"image", *Race.model_fields}, exclude_defaults=True
        )
        self.env_options: dict[str, Any] = {
            "model": opened.folder / "model",
            "track": record.tracks[0] if record.is_endless else opened.folder / "tracks" / "0.npy",
            "sensor": self._sensors.main,
            "lidar": self._sensors.lidar or "none",
            "car": record.car,
            "reverse_direction": record.settings.reverse_direction,
        } | race
        """For `gymnasium.make`: the conditions that it was trained in."""

    def __call__(self, observation: Any) -> Any:
        sensors = self._sensors
        shapes = {"image": sensors.image_shape, "readings": (sensors.readings_size,)}
        needed = {name: shape for name, shape in shapes.items() if all(shape)}
        parts = observation if isinstance(observation, dict) else dict.fromkeys(needed, observation)
        given = {name: np.asarray(parts.get(name, ())) for name in needed}
        if any(given[name].shape[-len(shape) :] != shape for name, shape in needed.items()):
            raise InputError(f"This policy needs {needed}. Make the environment with env_options.")
        batch = next(given[name].shape[: -len(shape)] for name, shape in needed.items())
        count = math.prod(batch)
        images, readings = (np.reshape(given.get(k, ()), (count, *shapes[k])) for k in shapes)
        seen = Observations(images.astype(np.uint8), readings.astype(np.float32))
        actions = self._policy.best(seen)
        actions = actions.clip(-1, 1) if actions.ndim > 1 else actions
        return actions if batch else actions[0]


def load_policy(run: Place, checkpoint: str = "best") -> LoadedPolicy:
    """It runs none of the run's code."""
    return LoadedPolicy(run, checkpoint)


def _listed(places: Place | Sequence[Place]) -> list[Place]:
    return [places] if isinstance(places, str | Path) else list(places)
