"""`hairpin line`, `hairpin actions` and `hairpin probe`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hairpin.cli.options import CarOption, JsonOption, PngOption, TemplateOption, TrackOption, given
from hairpin.cli.output import progress_bar, report, table, warn
from tracks.errors import InputError

if TYPE_CHECKING:
    from agents.coach.verdict import Ranking
    from agents.garage.model import Model

TrackArgument = Annotated[str, typer.Argument(help="A name or a file.")]
MethodOption = Annotated[str | None, typer.Option(metavar="k1999|min-time", help="Default: k1999.")]
WidthOption = Annotated[
    float | None, typer.Option(help="The share of the road that the line may use. Default: 0.6.")
]
ReverseOption = Annotated[bool, typer.Option("--reverse", help="Drive the track the other way.")]


def line(
    track: TrackArgument,
    method: MethodOption = None,
    width: WidthOption = None,
    speeds: Annotated[
        str | None,
        typer.Option(metavar="grip|playbook", help="By the car's grip (default), or 1.5·√radius."),
    ] = None,
    car: CarOption = None,
    reverse: ReverseOption = False,
    out: Annotated[
        Path | None, typer.Option(help="A new .npy, .csv, .png, or .py with a table for a reward.")
    ] = None,
    into: Annotated[
        Path | None,
        typer.Option(metavar="MODEL", help="Write it into this model's reward, keeping the logic."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Work out a racing line, its speeds and its lap time."""
    from agents.coach.line_files import write_line
    from agents.garage.cars import load_car
    from agents.garage.embedded_line import fitted
    from agents.garage.loading import load_model
    from agents.rewards.line_block import origin_of
    from sim.race.limits import limits_of
    from sim.usercode.faults import REWARD_FILE
    from tracks.library import load_track
    from tracks.racing_line import Recipe, racing_line
    from tracks.validation import validated

    road, model = load_track(track), load_model(into) if into else None
    if model and reverse:
        raise InputError("--into takes the direction from the model's settings. Drop --reverse.")
    known = origin_of(model.sources[REWARD_FILE]) if model else None
    asked = given({"method": method, "width": width, "speeds": speeds})
    recipe = validated(Recipe, (known.model_dump() if known else {}) | asked)
    car_name, handling = load_car(car or (model.car if model else "v5"))
    found = racing_line(road.driven(reverse), limits_of(handling), recipe)
    lines = [
        f"{road.name}, car {car_name}: {found.summary}",
        *filter(None, [road.note]),
    ]
    if out:
        write_line(found, out)
        lines.append(f"Wrote {out}.")
    if model:
        edited = fitted(model, [road], handling, model.settings, **recipe.model_dump())
        lines.append(_saved(edited.made_for(track), model))
    facts = {
        "track": road.name,
        "car": car_name,
        **recipe.model_dump(),
        "length_m": round(found.length, 4),
        "lap_s": round(found.lap_seconds, 4),
        "points": found.rows.round(5).tolist(),
        "point_speeds": found.joined_up(found.speeds).round(4).tolist(),
    }
    report(as_json, facts, "\n".join(lines))


def actions(
    track: TrackArgument,
    count: Annotated[int | None, typer.Option(help="How many to propose. Default: 17.")] = None,
    preset: Annotated[
        Literal["playbook", "starter", "generalist"] | None,
        typer.Option(case_sensitive=False, help="Take these, and try them on the track."),
    ] = None,
    method: MethodOption = None,
    width: WidthOption = None,
    car: CarOption = None,
    reverse: ReverseOption = False,
    into: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Replace this model's actions.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Propose an action space from what a track's racing line needs."""
    from agents.coach.designer import design_actions, impossible_corners
    from agents.garage.actions import DEFAULT_PROPOSED, PRESETS, Discrete
    from agents.garage.cars import load_car
    from agents.garage.loading import load_model
    from agents.garage.model import action_values
    from tracks.library import load_track
    from tracks.racing_line import Recipe
    from tracks.validation import validated

    if preset and count is not None:
        raise InputError("A preset has its own count. Give --preset or --count, not both.")
    road, model = load_track(track), load_model(into) if into else None
    recipe = validated(Recipe, given({"method": method, "width": width}))
    car_name, handling = load_car(car or (model.car if model else "v5"))
    directions = model.settings.directions if model and not reverse else [reverse]
    with progress_bar() as show:
        show("Trying the corners", None)
        count = DEFAULT_PROPOSED if count is None else count
        design = design_actions(road, handling, count, recipe, directions)
        chosen = PRESETS[preset] if preset else design.first(count)
        warnings = impossible_corners(road, handling, Discrete(chosen).table, directions)
    rows = [(str(i), f"{a.steering_angle:g}", f"{a.speed:g}") for i, a in enumerate(chosen)]
    lines = [table(("Action", "Steering °", "Speed m/s"), rows), f"Car {car_name}. {design}"]
    lines += [f"Warning: {warning}" for warning in warnings]
    if model:
        edited = model.with_metadata(action_space=chosen)
        _ = edited.metadata  # SAC, say, refuses them
        lines.append(_saved(edited, model))
    facts = {
        "action_space": action_values(chosen)["action_space"],
        "corner_speed": design.corner_speed,
        "corner_waypoint": design.corner_waypoint,
        "warnings": warnings,
    }
    report(as_json, facts, "\n".join(lines))


def _saved(edited: "Model", before: "Model") -> str:
    for copy in edited.save_changes(before):
        warn(f"Note: another editor had changed a file. Its version is kept as {copy}")
    return f"Saved in {before.folder}."


def probe(
    model: Annotated[Path, typer.Argument(help="A model's folder, or a reward's .py file.")],
    track: TrackOption = None,
    car: CarOption = None,
    template: TemplateOption = None,
    discount_factor: Annotated[float | None, typer.Option(help="Default: the model's.")] = None,
    png: PngOption = None,
    speed: Annotated[
        float | None, typer.Option(min=0, max=100, help="For the heat map of --png.")
    ] = None,
    heading: Annotated[
        float, typer.Option(min=-180, max=180, help="The same: degrees left of the road's own.")
    ] = 0,
    steering: Annotated[float, typer.Option(min=-180, max=180, help="The same.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Say what a reward will teach, before any training."""
    from agents.coach.probe import Answered, Question, start_probe, usual_pose
    from agents.coach.verdict import HeatMap, Pose, Ranking
    from agents.garage.cars import load_car
    from agents.garage.loading import load_model
    from agents.processes.news import Preparing
    from tracks.library import load_track
    from tracks.storage import require_new, write_new

    loaded = load_model(model, template)
    with start_probe(loaded) as job, progress_bar() as show:
        road = load_track(track) if track else loaded.home_track()
        if discount_factor is not None:
            loaded = loaded.with_settings({"discount_factor": discount_factor})
        pose = Pose(usual_pose(loaded).speed if speed is None else speed, heading, steering)
        if png:
            require_new(png)
        job.send(Question(loaded, road, load_car(car or loaded.car)[1], pose if png else None))
        for message in job:
            match message:
                case Preparing(stage, share):
                    show(stage, share)
                case Ranking():
                    ranking = message
                case HeatMap() if png:
                    from agents.coach.washes import heat_wash
                    from agents.pictures import png_of

                    title = f"{loaded.name} on {road.name}, {pose}"
                    write_new(png, png_of(title, road, [heat_wash(road, message)]))
                case InputError():
                    raise message
                case Answered():
                    break
    facts = {
        "track": road.name,
        "gamma": ranking.gamma,
        "outlook": ranking.outlook,
        "verdict": ranking.verdict,
        "drivers": [earned._asdict() for earned in ranking.earnings],
    }
    report(as_json, facts, _describe(ranking))


def _describe(ranking: "Ranking") -> str:
    parts = list(dict.fromkeys(name for e in ranking.earnings for name in e.components))
    header = "Driver", f"Return at γ {ranking.gamma:g}", "Episode", "Step", "Lap s"
    rows = [
        (
            earned.driver.capitalize(),
            *(f"{value:.4g}" for value in earned[1:4]),
            f"{earned.lap_s:.1f}" if earned.lap_s else "–",
        )
        for earned in ranking.earnings
    ]
    tables = [table(header, rows)]
    if parts:
        rows = [
            (e.driver.capitalize(), *(f"{e.components.get(part, 0):.3g}" for part in parts))
            for e in ranking.earnings
        ]
        tables.append(table(("A step's components", *parts), rows))
    return "\n\n".join([*tables, ranking.verdict])
