"""A run's checkpoints, as entrants."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from agents.deep.architecture import Weights
from agents.garage.actions import Action, Discrete
from agents.racing.plan import MAX_CARS, Entrant, Generalist, Learner, Player, RacePlan
from agents.runs.checkpoint import Checkpoint
from agents.runs.run import SHIPPED, Run, open_run, shipped_folders
from tracks.errors import InputError


def learner_of(run: Run, weights: Weights, steps: int) -> Learner:
    age = f"{steps / 1e6:.1f}M" if steps >= 999_500 else f"{steps / 1e3:.0f}k"
    is_named = run.record.label or run.reference != run.folder.name  # by the user, with --out
    return Learner(
        f"{run.name if is_named else run.record.model} {age}",
        run.name,
        run.record.created.isoformat(),
        {name: array for name, array in weights.items() if name.startswith("actor.")},
        run.architecture,
        run.model.space,
    )


def checkpoint_names(run: Run) -> list[str]:
    """best and last, then the steps of each in its history, from the oldest."""
    history = (file.stem for file in (run.folder / "checkpoints" / "history").glob("*.safetensors"))
    newest = [name for name in ("best", "last") if run.checkpoint_path(name).exists()]
    return newest + sorted(filter(str.isdecimal, history), key=int)


def load_learner(run: Run, name: str = "best") -> Learner:
    checkpoint = _load(run, name)
    return learner_of(run, checkpoint.learner.weights, checkpoint.tally.steps)


def named_learner(text: str) -> tuple[Run, Learner]:
    """From RUN, or RUN:CHECKPOINT."""
    run_name, _, name = text.rpartition(":")
    if not (run_name and ((name := name.lower()) in ("best", "last") or name.isdecimal())):
        run_name, name = text, "best"
    run = open_run(run_name)
    if (names := checkpoint_names(run)) and name not in names:
        raise InputError(f"{run.name} has no checkpoint {name}. Choose from {', '.join(names)}.")
    return run, load_learner(run, name)


def learner_for(generalist: Generalist, car_name: str) -> Learner:
    """A fitted car borrows v5's."""
    own = SHIPPED / f"generalist-{car_name}"
    run = open_run(own if own in shipped_folders() else SHIPPED / "generalist")
    capped = [
        Action(steering_angle=action.steering_angle, speed=min(action.speed, generalist.top_speed))
        for action in run.model.space.landmarks
    ]
    return replace(load_learner(run), space=Discrete(capped))


def generations(run: Run, count: int = MAX_CARS) -> list[Learner]:
    """From its first checkpoint to its last, spread evenly over its history."""
    loaded = (_load(run, name) for name in checkpoint_names(run) or ["last"])
    by_age = sorted({each.tally.steps: each.learner.weights for each in loaded}.items())
    chosen = np.unique(np.linspace(len(by_age) - 1, 0, count).round().astype(int))
    return [learner_of(run, by_age[index][1], by_age[index][0]) for index in chosen]


def home_race(run: Run, entrants: Sequence[Entrant]) -> RacePlan:
    """On the run's own track, in its car, among its boxes or bots."""
    record, settings = run.record, run.record.settings
    return RacePlan(
        run.tracks[0],
        record.car,
        record.handling,
        entrants,
        is_reversed=settings.reverse_direction,
        traffic=settings.traffic(),
    )


def told_apart(entrants: Sequence[Entrant]) -> list[Entrant]:
    """Namesakes are numbered. A player keeps the name that their records are under."""
    totals, seen = Counter(entrant.name for entrant in entrants), Counter[str]()
    named = []
    for entrant in entrants:
        seen[name := entrant.name] += 1
        is_unclear = totals[name] > 1 and not isinstance(entrant, Player)
        named.append(replace(entrant, name=f"{name} #{seen[name]}") if is_unclear else entrant)
    return named


def _load(run: Run, name: str) -> Checkpoint:
    return run.checkpoint(f"history/{name}" if name.isdecimal() else name)
