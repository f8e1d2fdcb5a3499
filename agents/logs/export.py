"""Write a run as a DeepRacer-for-Cloud model folder: its files, made valid there, and its logs."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from agents.garage.model import (
    HYPERPARAMETERS_FILE,
    METADATA_FILE,
)
from agents.garage.run_env import RUN_ENV_FILE, run_env_bytes
from agents.logs.going_back import for_deepracer
from agents.logs.simtrace import COLUMNS
from agents.runs.reels import episodes_in, read_reel, reel_files
from agents.runs.run import Run
from sim.jit import Records
from sim.race.rules import STEP_SECONDS, Status, Traffic
from tracks.formats import npy_bytes
from tracks.public import catalog
from tracks.storage import fill_folder
from tracks.track import Track

PLACES = {
    METADATA_FILE: f"model/{METADATA_FILE}",
    HYPERPARAMETERS_FILE: f"ip/{HYPERPARAMETERS_FILE}",
}
COUNTED = {
    "crash_count": Status.CRASHED,
    "immobilized_count": Status.IMMOBILIZED,
    "off_track_count": Status.OFF_TRACK,
    "reversed_count": Status.REVERSED,
}
Files = dict[str, bytes]


def export_run(run: Run, evaluation: Records, folder: Path) -> tuple[list[str], list[str]]:
    """`evaluation` holds one race's steps. Returns the files written, and notes for the user."""
    model, notes = for_deepracer(run)
    files = {PLACES.get(name, name): content for name, content in model.files.items()}
    files |= _world(run, notes) | _training_logs(run, notes) | _evaluation_logs(run, evaluation)
    fill_folder(folder, files)
    return list(files), notes


def _world(run: Run, notes: list[str]) -> Files:
    track, settings = run.tracks[0], run.record.settings
    conditions = settings.model_dump()
    if settings.min_distance_between_obstacles is None:
        percent = min(100 * Traffic().gap_metres / track.length, 100)
        conditions["min_distance_between_obstacles"] = round(percent, 2)
    conditions["best_model_metric"] = _best_by(run)
    conditions["eval_reverse_direction"] = settings.race_rules(1).reverse_direction
    files = {RUN_ENV_FILE: run_env_bytes(conditions, track.name)}
    if track.name.casefold() not in catalog():
        notes.append(f"DeepRacer has no world called {track.name}. Change it in {RUN_ENV_FILE}.")
        files["track.npy"] = npy_bytes(track)
    return files


def _best_by(run: Run) -> str:
    metric = run.record.settings.best_model_metric
    return "progress" if metric == "race" else metric


def _training_logs(run: Run, notes: list[str]) -> Files:
    routes = [route for track in run.tracks for route in (track, track.reversed())]
    files: Files = {}
    metrics: list[dict[str, Any]] = []
    clock, size = 0.0, 0
    for iteration, file in enumerate(reel_files(run.reels)):
        episodes = episodes_in(read_reel(file))
        size = size or len(episodes)  # readers take every iteration to be as long as the first
        rows: list[Sequence[object]] = []
        for trial, steps in enumerate(episodes[:size]):
            number = iteration * size + trial
            rows += _rows(steps, number, clock, routes[steps["route"][0]])
            seconds = float(steps["race_time"][-1]) + STEP_SECONDS
            total = np.nan_to_num(steps["reward"].clip(-1e300, 1e300).sum())
            facts = {"reward_score": round(total), "episode": number + 1, "phase": "training"}
            metrics.append(_entry(steps, clock, seconds, trial + 1) | facts)
            clock += seconds
        files[f"training-simtrace/{iteration}-iteration.csv"] = _csv(rows)
    if len(metrics) < (
        total := run.checkpoint("best" if run.is_shipped else "last").tally.episodes
    ):
        notes.append(f"The logs hold {len(metrics):,} of its {total:,} episodes, numbered afresh.")
    content = {"metrics": metrics, "version": 2.0, "best_model_metric": _best_by(run)}
    return files | {"metrics/TrainingMetrics.json": json.dumps(content).encode()}


def _evaluation_logs(run: Run, steps: Records) -> Files:
    stamp = datetime.now().strftime("%Y%m%d%H%M%S")
    track = run.tracks[0].reversed() if steps["route"][0] % 2 else run.tracks[0]
    ends = np.flatnonzero(steps["status"][:-1] == Status.LAP_COMPLETE) + 1
    rows: list[Sequence[object]] = []
    metrics, started = [], 0.0
    for number, lap in enumerate(np.split(steps.copy(), ends)):
        lap["steps"], lap["done"][-1] = np.arange(len(lap)) + 1, True
        rows += _rows(lap, number, 0.0, track)
        counts = {name: int((lap["status"] == status).sum()) for name, status in COUNTED.items()}
        ended = float(lap["race_time"][-1])
        entry = _entry(lap, started, ended - started, number + 1)
        if number < len(ends) and run.record.settings.is_continuous:
            entry["episode_status"] = "In progress"
        metrics.append(entry | counts | {"reset_count": sum(counts.values())})
        started = ended
    return {
        f"evaluation-{stamp}/evaluation-simtrace/0-iteration.csv": _csv(rows),
        f"metrics/EvaluationMetrics-{stamp}.json": json.dumps({"metrics": metrics}).encode(),
    }


def _entry(steps: Records, start: float, seconds: float, trial: int) -> dict[str, Any]:
    started, ended = round(1000 * start), round(1000 * (start + seconds))
    return {
        "metric_time": ended,
        "start_time": started,
        "elapsed_time_in_milliseconds": ended - started,
        "trial": trial,
        "completion_percentage": int(steps["progress"][-1]),
        "episode_status": Status(steps["status"][-1]).name.replace("_", " ").capitalize(),
    }


def _rows(steps: Records, episode: int, clock: float, route: Track) -> Iterator[Sequence[object]]:
    def column(name: str) -> list[float]:
        return list(steps[name].astype(float).round(4).tolist())

    pairs = (steps["waypoint_behind"][:, None] + [0, 1]) % len(route.centre)
    noses = np.column_stack([steps["x"], steps["y"]])[:, None]
    nearer = np.linalg.norm(route.centre[pairs] - noses, axis=2).argmin(axis=1)
    steering, speeds = column("steering_angle"), column("speed")
    actions = steps["action"].tolist()
    if actions[0] < 0:
        actions = [f"[{angle} {speed}]" for angle, speed in zip(steering, speeds, strict=True)]
    # DeepRacer stamps a row when the step that it began is over.
    stamps = clock + np.append(steps["race_time"][1:], steps["race_time"][-1] + STEP_SECONDS)
    names = [status.name.lower() for status in Status]
    return zip(
        [episode] * len(steps),
        *map(column, ("steps", "x", "y", "heading")),
        steering,
        speeds,
        actions,
        steps["reward"].tolist(),
        steps["done"].tolist(),
        steps["all_wheels_on_track"].tolist(),
        column("progress"),
        pairs[np.arange(len(steps)), nearer].tolist(),
        [round(route.length, 4)] * len(steps),
        stamps.round(3).tolist(),
        [names[status] for status in steps["status"].tolist()],
        column("penalty_left"),
        (steps["status"] == Status.CRASHED).cumsum().tolist(),
        strict=True,
    )


def _csv(rows: Sequence[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([COLUMNS, *rows])
    return text.getvalue().encode()
