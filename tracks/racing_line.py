"""A racing line with its speeds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from tracks.band import DEFAULT_WIDTH, Points, Shape, as_rows, band_of, shape_of
from tracks.k1999 import k1999
from tracks.speeds import Limits, grip_speeds, piece_seconds, playbook_speeds
from tracks.track import Floats, Track
from tracks.validation import ANY_CASE

Number = TypeVar("Number", np.float64, np.complex128)


def _hyphenated(word: object) -> str:
    return str(word).strip().lower().replace("_", "-").replace(" ", "-")


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    method: Annotated[Literal["k1999", "min-time"], BeforeValidator(_hyphenated)] = Field(
        "k1999", description="K1999 evens out the curvature. Min-time is the quickest for the car."
    )
    width: float = Field(
        DEFAULT_WIDTH, ge=0, le=1, description="The share of the road's width that it may use."
    )
    speeds: Annotated[Literal["grip", "playbook"], ANY_CASE] = Field(
        "grip", description="By the car's own grip and brakes, or by the playbook's 1.5·√radius."
    )


@dataclass(frozen=True, eq=False)
class RacingLine:
    """Its arrays have a value for each point. A circuit's first point is not repeated."""

    track: Track
    recipe: Recipe
    stations: Floats
    """Of the centre line, abreast."""
    points: Points
    shape: Shape
    speeds: Floats

    @property
    def length(self) -> float:
        return float(self.shape.lengths.sum())

    @cached_property
    def seconds(self) -> Floats:
        """From each point to the next."""
        return piece_seconds(self.shape, self.speeds)

    @property
    def lap_seconds(self) -> float:
        return float(self.seconds.sum())

    def abreast(self, values: NDArray[Number], stations: Floats) -> NDArray[Number]:
        """Interpolate one of its arrays."""
        period = self.track.length if self.track.closed else None
        return np.asarray(np.interp(stations, self.stations, values, period=period))

    def clock(self, stations: Floats) -> Floats:
        """The seconds that it takes from the start to these stations of the first lap."""
        known = np.r_[self.stations, self.track.length + 1e-9]
        return np.asarray(np.interp(stations, known, np.r_[0, np.cumsum(self.seconds)]))

    def joined_up(self, values: Floats) -> Floats:
        """One of its arrays, with a circuit's first value again at the end."""
        return np.concatenate([values, values[: int(self.track.closed)]])

    @property
    def rows(self) -> Floats:
        """Of x and y, as published lines have them."""
        return self.joined_up(as_rows(self.points))

    @property
    def summary(self) -> str:
        return (
            f"{self.lap_seconds:.2f} s a lap · {self.length:,.2f} m · "
            f"{self.speeds[not self.track.closed :].min():.1f} to {self.speeds.max():.1f} m/s"
        )

    @property
    def table(self) -> Floats:
        """Rows of x, y, speed, and the seconds from the point before."""
        return np.column_stack([as_rows(self.points), self.speeds, np.roll(self.seconds, 1)])


def racing_line(track: Track, limits: Limits, recipe: Recipe | None = None) -> RacingLine:
    recipe = recipe or Recipe.model_validate({})
    band = band_of(track, recipe.width)

    def line_at(shares: Floats, rule: str) -> RacingLine:
        shape = shape_of(points := band.at(shares), band.closed)
        if rule == "grip":
            speeds = grip_speeds(shape, band.closed, limits)
        else:
            speeds = playbook_speeds(shape, band.closed, limits.top_speed)
        return RacingLine(track, recipe, band.stations, points, shape, speeds)

    shares = k1999(band)
    if recipe.method == "min-time" and recipe.width:
        from tracks.min_time import min_time  # SciPy is slow to import

        both = shares, min_time(band, shares, limits)
        shares = min(both, key=lambda shares: line_at(shares, "grip").lap_seconds)
    return line_at(shares, recipe.speeds)
