"""`hairpin drive`, `race`, `records` and `career`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from agents.racing.rules import RaceRules
from hairpin.cli.launch import launch
from hairpin.cli.options import (
    CarOption,
    JsonOption,
    TrackOption,
    WindowOption,
    given,
    with_setting_flags,
)
from hairpin.cli.output import follow, report, table, warn
from tracks.errors import InputError

if TYPE_CHECKING:
    from agents.racing.messages import Finished
    from agents.racing.plan import RacePlan

TrackArgument = Annotated[str | None, typer.Argument(help="A name or a file.")]
RIVAL = "A run, as RUN or RUN:CHECKPOINT; rookie, pro or ace; or a bot: easy, medium or hard."


@with_setting_flags(RaceRules)
def drive(
    track: TrackArgument = None,
    car: CarOption = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="RIVAL", help=f"{RIVAL} Repeat it.")
    ] = None,
    ghost: Annotated[bool, typer.Option(help="Race your own best laps too.")] = True,
    window: WindowOption = False,
    **rules: object,
) -> None:
    """Drive a track yourself, alone or against others."""
    from agents.racing.choices import load_preferences
    from agents.racing.entries import plan_race
    from agents.racing.plan import MAX_CARS, Ghost, Player

    has_ghost = ghost and len(against or ()) < MAX_CARS - 1
    own = (Ghost(), Player(load_preferences().name))[not has_ghost :]
    plan = plan_race(against or [], own, track, car, given(rules))
    if not window:
        launch(race=plan)
    elif excuse := _in_the_window(plan):
        launch(race=plan, notice=excuse)


@with_setting_flags(RaceRules)
def race(
    rivals: Annotated[list[str], typer.Argument(help=RIVAL)],
    track: TrackOption = None,
    car: CarOption = None,
    generations: Annotated[
        bool, typer.Option("--generations", help="Race one run's checkpoints, from first to last.")
    ] = False,
    seed: Annotated[
        int, typer.Option(min=0, max=2**63, help="For the steps' jitter, and objects.")
    ] = 0,
    gif: Annotated[Path | None, typer.Option(help="Save the replay in this new file.")] = None,
    camera: Annotated[
        Literal["overhead", "chase", "cockpit"],
        typer.Option(case_sensitive=False, help="The GIF's."),
    ] = "overhead",
    window: WindowOption = False,
    as_json: JsonOption = False,
    **rules: object,
) -> None:
    """Race models and bots against one another. It needs no terminal."""
    from agents.racing.entries import plan_race
    from agents.racing.messages import Finished
    from agents.racing.starting import start_steward

    plan = replace(plan_race(rivals, [], track, car, given(rules), generations), seed=seed)
    if gif:
        from tui.game.gif import gif_path

        gif = gif_path(gif)
    finished = follow(start_steward(plan), Finished)
    if gif:
        from tui.game.gif import start_gif
        from tui.game.playback import Playback
        from tui.game.viewing import CAMERAS

        playback = Playback(finished)
        playback.camera = CAMERAS[("chase", "cockpit", "overhead").index(camera)]
        warn(f"Saved {follow(start_gif(playback, gif), Path)}")
    if window:
        _in_the_window(finished)
    facts = {"track": plan.track.name, "car": plan.car_name, "laps": plan.laps}
    results = [asdict(result) for result in finished.results]
    report(as_json, facts | {"results": results}, _described(finished))


def _in_the_window(shown: "RacePlan | Finished") -> str | None:
    """Returns why not, if it could not open."""
    from agents.racing.messages import Finished, Unrecorded
    from tui.window.opening import NoDisplay, open_race_window

    with open_race_window(shown) as job:
        for message in job:
            match message:
                case NoDisplay():
                    warn(str(message))
                    return str(message)
                case Finished():
                    print(_described(message), flush=True)
                case Unrecorded():
                    warn(str(message))
                case InputError():
                    raise message
    return None


def _described(finished: "Finished") -> str:
    from agents.racing.results import RESULT_COLUMNS, league_lines, result_rows

    results = finished.results
    rows = table(RESULT_COLUMNS, result_rows(results))
    return "\n".join([str(finished.plan.board), rows, *league_lines(finished.plan, results)])


def records(
    track: TrackArgument = None,
    car: CarOption = None,
    as_json: JsonOption = False,
) -> None:
    """The best times of people and models: on every board, or on one track's."""
    from agents.garage.cars import load_car
    from agents.racing.league import CAVEAT, league_race
    from agents.racing.records import ENTRY_COLUMNS, boards, entry_rows, leaderboard
    from tracks.library import load_track

    road, car_name = load_track(track) if track else None, load_car(car)[0] if car else None
    texts, facts = [], []
    for board in boards():
        if (road and not board.is_of(road)) or car_name not in (None, board.car):
            continue
        entries, league = leaderboard(board), league_race(board)
        lines = league.lines(board, (entries[0].name, entries[0].total_s)) if league else []
        texts.append("\n".join([str(board), table(ENTRY_COLUMNS, entry_rows(entries)), *lines]))
        facts.append(
            {
                "track": board.track,
                "car": board.car,
                "reverse": board.is_reversed,
                "entries": [entry._asdict() for entry in entries],
                "league": league and league._asdict() | {"note": CAVEAT},
            }
        )
    report(as_json, {"boards": facts}, "\n\n".join(texts) or "There are no times yet.")


def career() -> None:
    """Open the career: twelve challenges, from driving a lap to teaching a car."""
    launch(place="career")
