"""`hairpin tracks`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hairpin.cli.options import JsonOption
from hairpin.cli.output import progress_bar, report, table, warn
from tracks.errors import InputError

if TYPE_CHECKING:
    from tracks.track import Track

app = typer.Typer(help="List, show, import, fetch and generate tracks.", no_args_is_help=True)


@app.command("list")
def list_tracks(
    public: Annotated[bool, typer.Option("--public", help="Those that `fetch` offers.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Our circuits, and the tracks that you have added."""
    from tracks.formats import read_track
    from tracks.library import added_files, own_circuits
    from tracks.public import catalog

    if public:
        entries = catalog().values()
        text = table(("Name", "Length m"), [(t.name, f"{t.length_m:.1f}") for t in entries])
        report(as_json, {"tracks": [entry._asdict() for entry in entries]}, text)
        return
    tracks = list(own_circuits().values())
    for file in added_files().values():
        try:
            tracks.append(read_track(file))
        except InputError as error:
            warn(f"Skipped {error}")
    rows = [
        (t.name, f"{t.length:.1f}", f"{t.width:.2f}", t.difficulty, t.direction) for t in tracks
    ]
    text = table(("Name", "Length m", "Width m", "Difficulty", "Direction"), rows)
    report(as_json, {"tracks": [_facts(track) for track in tracks]}, text)


@app.command()
def show(
    track: Annotated[str, typer.Argument(help="A name or a file.")], as_json: JsonOption = False
) -> None:
    """A track's length, width, direction and difficulty."""
    from tracks.library import load_track

    _show(load_track(track), as_json)


@app.command("import")
def import_(
    path: Annotated[Path, typer.Argument(help="A DeepRacer .npy, or a TUM or F1TENTH .csv.")],
    name: Annotated[str | None, typer.Option(help="Default: the file's name.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Add a file to your tracks."""
    from tracks.library import import_track

    _show(import_track(path, name), as_json, "Added ")


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(help="From `hairpin tracks list --public`.")],
    as_json: JsonOption = False,
) -> None:
    """Download a public DeepRacer track, and check its sum."""
    from tracks.library import fetch_track

    with progress_bar() as show_progress:
        show_progress(f"Downloading {name}", None)
        track = fetch_track(name)
    _show(track, as_json, "Added ")


@app.command()
def generate(
    seed: Annotated[int | None, typer.Option(min=0, max=10**17, help="Default: any.")] = None,
    out: Annotated[Path | None, typer.Option(help="Also save it as this new .npy file.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Make a random circuit. Its name, generated-SEED, works wherever a track's does."""
    from tracks import generator
    from tracks.drawing import export_track

    track = generator.generate(seed)
    if out:
        export_track(track, out)
    _show(track, as_json)


def _facts(track: "Track") -> dict[str, object]:
    return {
        "name": track.name,
        "length_m": round(track.length, 4),
        "width_m": round(track.width, 4),
        "waypoints": len(track.centre),
        "closed": track.closed,
        "direction": track.direction,
        "difficulty": track.difficulty,
        "note": track.note,
    }


def _show(track: "Track", as_json: bool, prefix: str = "") -> None:
    report(as_json, _facts(track), f"{prefix}{track.name}: {track.summary}\n{track.note}".strip())
