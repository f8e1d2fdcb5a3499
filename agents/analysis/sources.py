"""Open one of our runs, or DeepRacer's logs, as a Log."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from agents.analysis import whereabouts
from agents.analysis.log import Log, space_seen_in, tabulate
from agents.garage.cars import load_car
from agents.garage.model import METADATA_FILE, Model
from agents.logs.bundle import Bundle, Trace, open_bundle
from agents.logs.simtrace import WHOLE
from agents.runs.reels import read_reel, reel_files
from agents.runs.run import Run, open_run
from sim.race.rules import Status
from tracks.errors import InputError
from tracks.formats import parse_npy
from tracks.library import load_track
from tracks.track import Track

DEEPRACER_GAMMA, DEEPRACER_EPISODES = 0.99, 20
"""DRFC's defaults, for logs that came without their hyperparameters."""
_REEL_NAMES = {"heading": "yaw", "steering_angle": "steer", "speed": "throttle"}
_REEL_NAMES |= {"race_time": "tstamp", "status": "episode_status"}


def open_log(
    source: str | Path,
    track: Track | None = None,
    car: str | None = None,
    likely: Sequence[Track] = (),
) -> Log:
    """`source` is a run, a folder, an archive or a file.

    Unless its `track` is given, that is looked for among `likely` and the user's own.
    """
    path = Path(source).expanduser()
    if (path / "run.json").exists():
        return _of_run(open_run(path), track, car)
    if not path.exists():
        try:
            run = open_run(source)
        except InputError as error:
            raise InputError(f"No such file or folder, and {error}") from None
        return _of_run(run, track, car)
    return _of_deepracer(path.resolve().name, open_bundle(path), track, car, likely)


def open_other(source: str | Path, first: Log) -> Log:
    """A log to compare with `first`, and so on the same track."""
    other = open_log(source, None if first.is_guess else first.track)
    if not whereabouts.lie_on(first.steps, other.track) and not other.is_guess:
        raise InputError(f"{other.name} was driven on another track than {first.name}.")
    return other


def _of_run(run: Run, wanted: Track | None, car: str | None) -> Log:
    record = run.record
    is_wanted = [not wanted or abs(t.length - wanted.length) < 1e-6 for t in run.tracks]
    if wanted and not any(is_wanted):
        raise InputError(f"{run.name} trained on {', '.join(record.tracks)}, not {wanted.name}.")
    index = is_wanted.index(True)
    track, rows = run.tracks[index], run.metrics()
    known = [0, *(row.steps for row in rows)], [0, *(row.iterations for row in rows)]
    reels = {int(file.stem): read_reel(file) for file in reel_files(run.reels)}
    iterations = (np.interp(list(reels), *known).round().astype(int) - 1).clip(0)
    steps = pd.DataFrame(np.concatenate(list(reels.values())) if reels else {"route": []})
    steps["iteration"] = iterations.repeat([len(reel) for reel in reels.values()])
    steps = steps[steps["route"] // 2 == index].rename(columns=_REEL_NAMES)
    if steps.empty:
        raise InputError(f"{run.name} has no whole episode on {track.name} yet. Train it longer.")
    steps = steps.astype(dict.fromkeys(("x", "y", "yaw", "steer", "throttle", "progress"), float))
    steps["serial"] = steps["episode"] = (steps["steps"] == 1).cumsum() - 1
    steps = steps.assign(phase=pd.Categorical(["training"]).repeat(len(steps)), worker=0)
    steps = whereabouts.located(steps, track)
    space, gamma = run.model.space, record.settings.discount_factor
    notes = [f"These are a sample of the run's {record.standing.steps:,} steps."]
    if len(record.tracks) > 1:
        notes.append(f"It trained on {', '.join(record.tracks)}. --track chooses among them.")
    return Log(
        run.name,
        track,
        *tabulate(steps, track, space, gamma),
        space,
        gamma,
        load_car(car) if car else (record.car, record.handling),
        has_objects=bool(record.settings.traffic().objects),
        standing=record.standing,
        notes=notes,
    )


def _of_deepracer(
    name: str, bundle: Bundle, track: Track | None, car: str | None, likely: Sequence[Track]
) -> Log:
    model, notes = Model(name, bundle.side_files, Path(name)), list[str]()
    given = model.settings.model_dump(exclude_unset=True)
    per_iteration = given.get("num_episodes_between_training") or DEEPRACER_EPISODES
    steps = _joined(bundle.traces, per_iteration)
    steps = _on_one_track(steps, track, notes)
    if track and not whereabouts.lie_on(steps, track):
        raise InputError(f"The steps of {name} do not lie on {track.name}. {_remedy(steps)}")
    track = track or whereabouts.track_for(steps, [*_named_tracks(model, bundle), *likely])
    is_guess = track is None
    if track:
        steps = whereabouts.located(steps, track)
    else:
        steps, track = whereabouts.on_guessed_track(steps, name)
        notes.append(
            "The track is drawn from where the car drove, so there are no sector times and no "
            f"re-scoring. {_remedy(steps)}"
        )
    has_metadata = METADATA_FILE in model.files
    space = model.space if has_metadata else space_seen_in(steps)
    gamma = given.get("discount_factor", DEEPRACER_GAMMA)
    return Log(
        name,
        track,
        *tabulate(steps, track, space, gamma),
        space,
        gamma,
        load_car(car or (model.car if has_metadata else "v5")),
        is_guess=is_guess,
        has_objects=bool((steps["episode_status"] == Status.CRASHED).any()),
        notes=notes,
    )


def _joined(traces: list[Trace], per_iteration: int) -> pd.DataFrame:
    steps = pd.DataFrame(
        {c: np.concatenate([t.steps[c] for t in traces]) for c in WHOLE}, copy=False
    )
    file = np.arange(len(traces)).repeat([len(trace.steps) for trace in traces])
    # A worker has a folder of simtraces, or a raw log, to itself.
    homes = [trace.path if trace.iteration is None else trace.path.parent for trace in traces]
    is_evaluation = np.array([trace.is_evaluation for trace in traces])
    workers = np.zeros(len(traces), int)
    workers[~is_evaluation] = pd.factorize(np.array(homes)[~is_evaluation])[0]
    named = np.array([-1 if trace.iteration is None else trace.iteration for trace in traces])[file]
    each_workers_share = max(per_iteration // (workers.max() + 1), 1)
    episode, step = steps["episode"].to_numpy(int), steps["steps"].to_numpy()
    stride, is_new = np.diff(step, prepend=np.inf), np.diff(episode, prepend=-1) != 0
    # A race that rolls on moves to the next episode at the line, and never says that it finished.
    rolls_on = np.roll(is_new & (stride == 1), -1) & (steps["progress"] > 90)
    steps.loc[rolls_on, ["episode_status", "progress"]] = Status.LAP_COMPLETE.value, 100.0
    steps = steps.assign(
        serial=(is_new | (stride < 0) | (np.diff(file, prepend=0) != 0)).cumsum() - 1,
        episode=episode,
        phase=pd.Categorical.from_codes(
            is_evaluation[file].astype(int), ["training", "evaluation"]
        ),
        worker=workers[file],
        iteration=np.where(named >= 0, named, episode // each_workers_share),
        all_wheels_on_track=steps["all_wheels_on_track"] > 0,
    )
    is_repeat = (stride == 0) & ~is_new & (np.diff(steps["tstamp"], prepend=0) == 0)
    return steps[~is_repeat] if is_repeat.any() else steps


def _on_one_track(steps: pd.DataFrame, track: Track | None, notes: list[str]) -> pd.DataFrame:
    """Workers, or an evaluation, may have driven on other tracks."""
    lengths = steps["track_len"].round(1)
    counts = lengths.value_counts()
    if len(counts) == 1:
        return steps
    chosen = min(counts.index, key=lambda length: abs(length - track.length) if track else 0)
    others = ", ".join(f"{length:g} m" for length in counts.index[:6] if length != chosen)
    notes.append(f"Steps on other tracks ({others}) are left out. --track chooses among them.")
    return steps[lengths == chosen]


def _named_tracks(model: Model, bundle: Bundle) -> list[Track]:
    tracks = []
    if content := model.files.get("track.npy"):
        with suppress(InputError):
            tracks.append(parse_npy(model.run_env.world or "track", content))
    for world in filter(None, {model.run_env.world, *(trace.world for trace in bundle.traces)}):
        with suppress(InputError):
            tracks.append(load_track(world))
    return tracks


def _remedy(steps: pd.DataFrame) -> str:
    length = steps["track_len"].iloc[0]
    if names := whereabouts.public_names(length):
        others = f" (or {', '.join(names[1:4])})" * (len(names) > 1)
        return f"By its length it is {names[0]}{others}: run `hairpin tracks fetch {names[0]}`."
    return f"Give its track, which is {length:.2f} m long, with --track."
