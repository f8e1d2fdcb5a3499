"""Which track a DeepRacer log was driven on, and where on it each step lies."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from tracks.band import as_points
from tracks.errors import InputError
from tracks.formats import read_track
from tracks.library import added_files, own_circuits
from tracks.public import catalog
from tracks.track import Floats, Track, from_centre_line

SAME_LENGTH = 0.02
"""In metres. Raw logs round a track's length to a centimetre."""
SAMPLED_STEPS = 400
GUESSED_WIDTH = 1.0


def track_for(steps: pd.DataFrame, likeliest: Sequence[Track]) -> Track | None:
    """Among `likeliest` and all the user's tracks, one of the logged length that the steps fit."""
    length = steps["track_len"].iloc[0]
    alike = (t for t in (*likeliest, *_known_tracks()) if abs(t.length - length) < SAME_LENGTH)
    sample = _sample(steps)

    def misnumbering(track: Track) -> float:
        """A track and its reversed twin differ only in this."""
        named = track.centre[sample["closest_waypoint"].to_numpy(int) % len(track.centre)]
        return round(float(np.linalg.norm(named - sample[["x", "y"]], axis=1).mean()), 1)

    return min((track for track in alike if lie_on(steps, track)), key=misnumbering, default=None)


def lie_on(steps: pd.DataFrame, track: Track) -> bool:
    gaps = _project(_sample(steps), track)[1]
    return bool(np.quantile(gaps, 0.9) < track.width / 2 + 0.3)


def public_names(length: float) -> list[str]:
    return [t.name for t in catalog().values() if abs(t.length_m - length) < SAME_LENGTH]


def located(steps: pd.DataFrame, track: Track) -> pd.DataFrame:
    """With `is_reversed` and `station`. Progress is exact, so only first steps are searched for."""
    firsts = np.flatnonzero(np.diff(steps["serial"], prepend=-1))
    first, counts = steps.iloc[firsts], np.diff(firsts, append=len(steps))
    stations = _project(first, track)[0]
    ahead, behind = (as_points(track.sample(track.centre, stations + s)) for s in (0.1, -0.1))
    is_reversed = ((ahead - behind) * np.exp(-1j * np.radians(first["yaw"].to_numpy()))).real < 0
    stations = np.where(is_reversed, track.length - stations, stations)
    starts = stations - first["progress"].to_numpy() / 100 * track.length
    return steps.assign(
        is_reversed=is_reversed.repeat(counts),
        station=starts.repeat(counts) + steps["progress"].to_numpy() / 100 * track.length,
    )


def on_guessed_track(steps: pd.DataFrame, name: str) -> tuple[pd.DataFrame, Track]:
    """A road through the middle of where the car was at each waypoint."""
    logged = steps["closest_waypoint"].clip(0, 50_000).astype(int)
    count = int(logged.max()) + 1
    guesses = []
    # If the direction alternates, odd episodes number the waypoints backwards.
    for is_reversed in (steps["episode"] < 0, steps["episode"] % 2 == 1):
        waypoints = logged.where(~is_reversed, (count - logged) % count)
        places = steps[["x", "y"]].groupby(waypoints)
        guesses.append((places.std().sum(axis=1).mean(), is_reversed, waypoints, places.mean()))
    _, is_reversed, waypoints, middles = min(guesses, key=lambda guess: guess[0])
    if len(middles.drop_duplicates()) < 4:
        raise InputError(f"{name} has too few steps to show its track. Give --track.")
    rows = np.arange(count + 1)
    centre = np.column_stack(
        [np.interp(rows, middles.index, middles[a], period=count) for a in "xy"]
    )
    track = from_centre_line("an unknown track", centre, GUESSED_WIDTH / 2, GUESSED_WIDTH / 2)
    places = track.stations[waypoints]
    stations = np.where(is_reversed, track.length - places, places)
    return steps.assign(is_reversed=is_reversed, station=stations), track


def _known_tracks() -> Iterator[Track]:
    yield from own_circuits().values()
    for file in added_files().values():
        with suppress(InputError):
            yield read_track(file)


def _sample(steps: pd.DataFrame) -> pd.DataFrame:
    return steps.iloc[:: len(steps) // SAMPLED_STEPS + 1]


def _project(steps: pd.DataFrame, track: Track) -> tuple[Floats, Floats]:
    """The station of the nearest point of the centre line to each step, and its distance."""
    import shapely

    # Episodes start from the same few places, and the search is slow.
    codes, distinct = pd.factorize(as_points(steps[["x", "y"]].to_numpy().round(3)))
    points, centre = shapely.points(distinct.real, distinct.imag), shapely.LineString(track.centre)
    return shapely.line_locate_point(centre, points)[codes], shapely.distance(centre, points)[codes]
