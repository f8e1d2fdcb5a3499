"""A circuit that a user draws: corners, each rounded to a radius, and a width."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from tracks import public
from tracks.errors import InputError
from tracks.formats import npy_bytes
from tracks.generator import ENDLESS
from tracks.layout import fitted_radii, least_radius, near_misses, rounded_circuit, turns
from tracks.library import added_files, own_circuits, own_designs
from tracks.storage import (
    data_home,
    read_versioned,
    require_file_name,
    write_atomically,
    write_edited,
    write_new,
)
from tracks.track import Floats, Track
from tracks.validation import validated

FORMAT = 1
MIN_CORNERS, MAX_CORNERS = 3, 60
MAX_REACH = 40.0
WIDTHS, RADII = (0.6, 2.0), (0.7, 12.0)
USUAL_RADIUS = 1.6
KINK = 0.1
"""A turn of fewer radians is no corner, however sharp."""

Metres = Annotated[float, Field(ge=-MAX_REACH, le=MAX_REACH)]
Corner = tuple[Metres, Metres, Annotated[float, Field(ge=RADII[0], le=RADII[1])]]


class Flaw(NamedTuple):
    text: str
    places: Floats
    """Rows of x and y."""


class Drawing(BaseModel):
    """The start line lies midway along the straight to the first corner."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: int = FORMAT
    name: str = "My circuit"
    width: float = Field(default=1.1, ge=WIDTHS[0], le=WIDTHS[1])
    corners: list[Corner] = Field(
        default=[(12, 0, 1.6), (12, 7, 1.6), (6, 4.5, 2.4), (0, 7, 1.6), (0, 0, 1.6)],
        min_length=MIN_CORNERS,
        max_length=MAX_CORNERS,
    )

    @model_validator(mode="after")
    def _can_be_laid_out(self) -> Self:
        if np.linalg.norm(self.points - np.roll(self.points, 1, axis=0), axis=1).min() < 0.2:
            raise ValueError("Two corners that follow one another cannot share a place")
        if np.abs(turns(self.points)).max() > np.pi - 0.01:
            raise ValueError("The road cannot turn straight back on itself")
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Drawing) and self.model_dump() == other.model_dump()

    def changed(self, **changes: object) -> "Drawing":
        return validated(Drawing, self.model_dump() | changes)

    @property
    def points(self) -> Floats:
        return np.array(self.corners, float)[:, :2]

    @property
    def radii(self) -> Floats:
        """As there is room for them."""
        return fitted_radii(self.points, np.array(self.corners, float)[:, 2])

    @cached_property
    def track(self) -> Track:
        return rounded_circuit(self.name, self.points, self.radii, self.width)

    @cached_property
    def flaws(self) -> list[Flaw]:
        flaws, least, centre = [], least_radius(self.width), self.track.centre
        if len(pairs := near_misses(self.track)):
            gaps = np.linalg.norm(centre[pairs[:, 0]] - centre[pairs[:, 1]], axis=1)
            text = "It crosses itself." if gaps.min() < 0.12 else "It comes too near to itself."
            flaws.append(Flaw(text, centre[np.unique(pairs)]))
        is_tight = (self.radii < least - 1e-9) & (np.abs(turns(self.points)) > KINK)
        for index in np.flatnonzero(is_tight):
            text = f"Corner {index + 1} is too tight: {self.radii[index]:.2f} m of {least:.2f}."
            apex = centre[np.linalg.norm(centre - self.points[index], axis=1).argmin()]
            flaws.append(Flaw(text, centre[np.linalg.norm(centre - apex, axis=1) < 0.5]))
        return flaws

    def sound_track(self) -> Track:
        if self.flaws:
            raise InputError(f"{self.flaws[0].text} Mend that first.")
        return self.track

    def slot_for(self, point: Floats) -> int:
        """Where among the corners a new one lengthens the outline least."""
        before, after = np.roll(self.points, 1, axis=0), self.points
        legs = np.linalg.norm([before - point, after - point, after - before], axis=2)
        return int((legs[0] + legs[1] - legs[2]).argmin()) or len(self.corners)


def drawing_files() -> dict[str, Path]:
    return {file.stem: file for file in sorted((data_home() / "tracks").glob("*.json"))}


def open_drawing(name: str) -> Drawing:
    """One of the user's, or else a copy of one of our circuits."""
    if file := drawing_files().get(name):
        values = read_versioned(file, FORMAT, "is damaged. Restore it from a copy.")
        return validated(Drawing, values | {"name": name}, str(file))
    return validated(Drawing, own_designs()[name] | {"name": f"My {name}"})


def save_drawing(drawing: Drawing, replacing: Drawing | None) -> list[Path]:
    """Among the user's tracks, with its corners beside it. Only `replacing` may have its name.

    Returns any copy that was kept, of corners that had been edited elsewhere.
    """
    require_file_name(name := drawing.name)
    taken = {
        ENDLESS,
        *own_circuits(),
        *public.catalog(),
        *added_files(),
        *map(str.casefold, drawing_files()),
    }
    if name.casefold() in taken and not (replacing and name == replacing.name):
        raise InputError(f"Another track is already called {name}. Choose another name.")
    content, folder = npy_bytes(drawing.sound_track()), data_home() / "tracks"
    corners, opened = (
        each.model_dump_json(exclude={"name"}).encode() for each in (drawing, replacing or drawing)
    )
    copies = write_edited(folder / f"{name}.json", corners, opened)
    write_atomically(folder / f"{name}.npy", content)
    return copies


def export_track(track: Track, path: Path) -> None:
    if path.suffix.lower() != ".npy":
        raise InputError(f"{path}: name a new file that ends in .npy.")
    write_new(path, npy_bytes(track))
