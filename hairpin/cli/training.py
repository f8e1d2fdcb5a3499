"""`hairpin train`."""

import shlex
import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agents.garage.settings import Settings
from hairpin.cli.options import (
    CarOption,
    JsonOption,
    SensorOption,
    TemplateOption,
    WindowOption,
    given,
    with_setting_flags,
)
from hairpin.cli.output import progress_bar, report, warn
from tracks.errors import InputError
from tracks.validation import validated

if TYPE_CHECKING:
    from agents.garage.model import Model
    from agents.processes.job import Job
    from agents.runs.run import Run
    from agents.training.messages import Summary
    from sim.race.recording import Lap
    from tracks.track import Track

RESUME_SETTINGS = ("device", "stop_when_converged", "converged_after")


@with_setting_flags(Settings)
def train(
    model: Annotated[
        Path | None,
        typer.Argument(help="A model's folder, or a reward's .py file. Default: starter."),
    ] = None,
    track: Annotated[
        list[str] | None,
        typer.Option(
            help="A name or a file, repeated for several; or generated, for endless ones."
        ),
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="Train for this long.")] = None,
    steps: Annotated[int | None, typer.Option(help="Train for this many steps.")] = None,
    seed: Annotated[
        int | None, typer.Option(help="The same seed and --steps, the same run.")
    ] = None,
    car: CarOption = None,
    tuned: Annotated[bool, typer.Option("--tuned", help="Use our hyperparameters.")] = False,
    sensor: SensorOption = None,
    template: TemplateOption = None,
    out: Annotated[Path | None, typer.Option(help="A new folder for the run.")] = None,
    start_from: Annotated[
        str | None, typer.Option("--from", metavar="RUN", help="Start from its best weights.")
    ] = None,
    from_laps: Annotated[
        bool, typer.Option("--from-laps", help="Start by copying the laps that you have driven.")
    ] = False,
    window: WindowOption = False,
    resume: Annotated[str | None, typer.Option(metavar="RUN", help="Carry this run on.")] = None,
    as_json: JsonOption = False,
    **settings: object,
) -> None:
    """Train a model. Ctrl-C stops, and keeps the run."""
    from agents.garage.check import substitutions
    from agents.runs.new_run import chosen_model, create_run
    from agents.runs.run import Budget, open_run
    from agents.training.messages import FLAT_OUT, LIVE_PACE
    from agents.training.starting import plan_budget, start_training
    from tracks.library import load_track

    validated(Budget, {"steps": steps, "seconds": seconds})
    if resume:
        allowed = given({name: settings.pop(name) for name in RESUME_SETTINGS})
        changes = model, track, car, tuned, sensor, template, out, start_from, given(settings)
        if any(changes) or from_laps or seed is not None:
            raise InputError(
                "--resume carries a run on as it was, and takes only --steps, --seconds, --device "
                "and the flags of convergence. "
                "To change anything else, start a new run with --from."
            )
        run = open_run(resume)
        if allowed:
            with run.locked():
                run.note(settings=validated(Settings, run.record.settings.model_dump() | allowed))
    else:
        if start_from and from_laps:
            raise InputError(
                "A run starts from a run's weights or from your laps. Give one of them."
            )
        parent = open_run(start_from) if start_from else None
        chosen, tracks = chosen_model(model, template, [*map(load_track, track or ())], parent)
        for note in [*substitutions(chosen), *(t.note for t in tracks if t.note)]:
            warn(f"Note: {note}")
        run = create_run(
            chosen,
            tracks,
            seed=seed or 0,
            car=car,
            sensor=sensor,
            tuned=tuned,
            overrides=given(settings),
            start_from=parent,
            lessons=_own_laps(chosen, tracks[0], car, given(settings)) if from_laps else (),
            out=out,
        )
        if run.model.sources != chosen.sources:
            warn(f"Note: the run's copy of the reward has its line made for {tracks[0].name}.")
    try:
        budget = plan_budget(run, steps, seconds)
        with (
            _window_on(run) if window else nullcontext() as shown,
            start_training(run, budget, LIVE_PACE if shown else FLAT_OUT, bool(shown)) as job,
        ):
            summary = _follow(job, _relayed(job, shown) if shown else job)
    except InputError as error:
        again = shlex.join(["hairpin", "train", "--resume", str(run.folder)])
        kept = "" if run.is_shipped else f"\nThe run is kept. Carry it on with: {again}"
        raise InputError(f"{error}{kept}") from None
    if (run.folder / "printed.log").exists():
        warn(f"The last of what the reward printed is in {run.folder / 'printed.log'}")
    report(as_json, asdict(summary), _describe(summary))


def _own_laps(
    model: "Model", track: "Track", car: str | None, overrides: dict[str, object]
) -> list["Lap"]:
    from agents.garage.cars import load_car
    from agents.racing.choices import load_preferences
    from agents.racing.plan import board_of
    from agents.racing.records import teaching_laps

    is_reversed = bool(overrides.get("reverse_direction", model.settings.reverse_direction))
    board = board_of(track, *load_car(car or model.car), is_reversed)
    return teaching_laps(board, load_preferences().name)


@contextmanager
def _window_on(run: "Run") -> Iterator["Job | None"]:
    from agents.training.messages import LIVE_PACE
    from tui.window.opening import Opened, open_training_window

    with open_training_window(run, LIVE_PACE) as window:
        if not (is_open := isinstance(first := next(iter(window)), Opened)):
            warn(str(first))
        yield window if is_open else None


def _relayed(job: "Job", window: "Job") -> Iterator[object]:
    """The trainer's messages, which the window gets too. Closing the window stops the training."""
    while not job.over:
        for message in job.poll(wait=0.02):
            window.send(message)
            yield message
        for order in window.poll():
            job.send(order)
        if window.over:
            job.stop()


def _follow(job: "Job", messages: Iterable[object]) -> "Summary":
    from agents.processes.news import Preparing
    from agents.training.messages import NewBest, Progress, Summary, Widened

    def stop(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        job.stop()

    summary, best, previous_handler = None, "", signal.signal(signal.SIGINT, stop)
    try:
        with progress_bar() as show:
            for message in messages:
                match message:
                    case Preparing(stage, share):
                        show(stage, share)
                    case NewBest(score):
                        best = f" · best {score}"
                    case Progress(steps, seconds, _, done):
                        show(f"{steps:,} steps · {seconds:.0f} s{best}", done)
                    case Widened(width):
                        warn(f"The line now has {width:.0%} of the road.")
                    case Summary():
                        summary = message
                    case InputError():
                        raise message
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    assert summary
    return summary


def _describe(summary: "Summary") -> str:
    from agents.runs.convergence import Standing

    why = summary.stopped_because
    why = {"stopped": "you stopped it", "converged": "it converged"}.get(
        why, f"it reached its limit of {why}"
    )
    on_device = "" if summary.device == "cpu" else f", on {summary.device}"
    lines = [
        f"{summary.steps:,} steps in {summary.seconds:.1f} s ({summary.steps_per_second:,.0f} a "
        f"second{on_device}), until {why}."
    ]
    if summary.first_lap_seconds is not None:
        lines.append(f"First clean lap after {summary.first_lap_seconds:.1f} s.")
    if summary.best_progress is not None:
        laps = f", at {summary.best_lap_s:.2f} s a lap" if summary.best_lap_s else ""
        lines.append(f"The best checkpoint averages {summary.best_progress:.0f}% of a lap{laps}.")
        lines.append(str(Standing.model_validate(asdict(summary))))
        lines.append(f"Race it with: hairpin eval {shlex.quote(summary.run)}")
    return "\n".join(lines)
