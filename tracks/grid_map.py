"""A grid world's map, and its text file: some `key: value` lines, then a row of tiles a line."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from tracks.errors import InputError, did_you_mean
from tracks.storage import read_file
from tracks.validation import validated

MAX_SIDE = 400
MAX_REWARD = 1e12
WINDS = "123"
TILES = {
    ".": "floor",
    "#": "wall",
    "S": "start",
    "G": "goal",
    "C": "cliff",
    "H": "hole",
    "F": "ice",
    **{strength: f"wind {strength}" for strength in WINDS},
    **{"A": "jump A", "a": "landing a", "B": "jump B", "b": "landing b"},
}
MOVES = {
    **{"U": (-1, 0), "R": (0, 1), "D": (1, 0), "L": (0, -1)},
    **{"UR": (-1, 1), "DR": (1, 1), "DL": (1, -1), "UL": (-1, -1), "stay": (0, 0)},
}
MOVE_SETS = {"four": "U R D L", "eight": "U R D L UR DR DL UL"}


def _number(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = value.replace(",", ".").replace("−", "-")
    return float(Fraction(text)) if re.fullmatch(r"\d{1,9}/[1-9]\d{0,8}", text) else text


def _moves(value: object) -> str:
    spelling = {name.lower(): name for name in MOVES} | MOVE_SETS
    words = re.findall(r"[^\s,;+]+", str(value).lower())
    if not words or not set(words) <= spelling.keys():
        raise ValueError(f"List some of {', '.join([*MOVE_SETS, *MOVES])}")
    return " ".join(dict.fromkeys(" ".join(spelling[word] for word in words).split()))


Number = Annotated[float, BeforeValidator(_number)]
Reward = Annotated[Number, Field(ge=-MAX_REWARD, le=MAX_REWARD)]
_lower = BeforeValidator(lambda value: str(value).lower())


class MapRules(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    actions: Annotated[str, BeforeValidator(_moves)] = Field(
        default=MOVE_SETS["four"],
        description="four or eight, perhaps with stay; or any of U R D L UR DR DL UL.",
    )
    slip: Number = Field(
        default=0.0,
        ge=0,
        le=1,
        description="The chance that a move goes sideways, half to each side. On a racetrack, "
        "that the speed does not change.",
    )
    gamma: Number = Field(default=0.95, ge=0, le=1, description="The discount.")
    step_reward: Reward = Field(default=0.0, description="Paid for every step.")
    goal_reward: Reward = Field(default=1.0, description="Added on reaching a goal.")
    hole_reward: Reward = Field(default=0.0, description="Added on falling into a hole.")
    cliff_reward: Reward = Field(
        default=-100.0, description="Paid for a step off a cliff, in place of all else."
    )
    bump_reward: Reward = Field(default=0.0, description="Added when a move is blocked.")
    a_reward: Reward = Field(default=10.0, description="Paid for the jump from A to a.")
    b_reward: Reward = Field(default=5.0, description="Paid for the jump from B to b.")
    step_limit: int | None = Field(
        default=None, ge=1, le=1_000_000, description="Episodes are cut after this many steps."
    )
    start: Annotated[Literal["marked", "anywhere"], _lower] = Field(
        default="marked", description="Episodes begin on an S, or on any open cell."
    )
    rules: Annotated[Literal["walk", "racetrack"], _lower] = Field(
        default="walk", description="On a racetrack, actions change a car's speed."
    )
    about: str = Field(default="", description="A line for the list of worlds.")


class _Prize(BaseModel):
    reward: Reward


@dataclass(frozen=True)
class GridMap:
    name: str
    rows: tuple[str, ...]
    rules: MapRules
    prizes: Mapping[tuple[int, int], float] = field(default_factory=dict)
    """Added on entering a (row, column)."""
    file: Path | None = field(default=None, compare=False)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def text(self) -> str:
        lines = [
            f"{key}: {value}" for key, value in self.rules.model_dump(exclude_defaults=True).items()
        ]
        lines += [f"reward {r} {c}: {prize}" for (r, c), prize in sorted(self.prizes.items())]
        return "\n".join([*lines, "", *self.rows, ""])


def prize_value(text: str, source: str = "") -> float:
    return validated(_Prize, {"reward": text}, source).reward


def read_map(path: Path) -> GridMap:
    text = read_file(path).decode("utf-8-sig", errors="replace")
    return replace(parse_map(path.stem, text, str(path)), file=path)


def parse_map(name: str, text: str, source: str = "map") -> GridMap:
    if "\0" in text:
        raise InputError(f"{source}: not UTF-8 text. Save it as UTF-8.")
    values: dict[str, str] = {}
    prizes: dict[tuple[int, int], float] = {}
    rows: list[str] = []
    for number, line in enumerate(text.splitlines(), start=1):
        place = f"{source}, line {number}"
        is_prose = len({letter for letter in line if letter.isalpha()} - set("SGCHFsgchfABab")) >= 3
        if is_prose and line.lstrip().startswith("#"):
            continue
        if setting := re.fullmatch(r"([^:=]*)[:=](.*)", line):
            key, value = re.sub(r"[\s_,-]+", "_", setting[1].strip().lower()), setting[2].strip()
            if cell := re.fullmatch(r"reward_(\d{1,9})_(\d{1,9})", key):
                prizes[int(cell[1]), int(cell[2])] = prize_value(value, place)
            elif key in MapRules.model_fields:
                values[key] = value
            else:
                hint = did_you_mean(key, MapRules.model_fields)
                raise InputError(f"{place}: {key[:40]!r} is no setting of a map.{hint}")
        elif is_prose and not rows:
            continue  # a title
        elif row := _row(line, place):
            if rows and len(row) != len(rows[0]):
                raise InputError(
                    f"{place}: has {len(row)} cells, and the first row {len(rows[0])}. "
                    "Make them equal."
                )
            if max(len(row), len(rows) + 1) > MAX_SIDE:
                raise InputError(f"{place}: a map may be {MAX_SIDE} cells each way at most.")
            rows.append(row)
    if not rows:
        raise InputError(f"{source}: has no rows of cells. Add some, such as S..G")
    for row_index, column in prizes:
        if row_index >= len(rows) or column >= len(rows[0]):
            raise InputError(f"{source}: reward {row_index} {column} is off the map. Count from 0.")
    return GridMap(name, tuple(rows), validated(MapRules, values, source), prizes)


def _row(line: str, place: str) -> str:
    row = re.sub(r'[\s,;"]', "", line).translate(str.maketrans("sgchf", "SGCHF"))
    if unknown := [tile for tile in row if tile not in TILES]:
        raise InputError(f"{place}: {unknown[0]!r} is no tile. Use any of {' '.join(TILES)}")
    return row
