"""The block of a reward that holds a racing line, and that Hairpin may rewrite.

Its heading says what it was made from, so that it can be made again with one thing changed.
"""

import json
import re

import numpy as np
from pydantic import Field

from sim.race.rules import STEPS_PER_SECOND
from sim.usercode.faults import Fault, RewardError
from tracks.band import SPACING, as_rows
from tracks.errors import InputError
from tracks.racing_line import RacingLine, Recipe
from tracks.track import Floats
from tracks.validation import validated

BEGIN, END = "# BEGIN RACING LINE", "# END RACING LINE"
_BLOCK = re.compile(rf"^{BEGIN}(?P<origin>[^\n]*)\n.*?^{END}", re.MULTILINE | re.DOTALL)
MAX_ROWS = 8000


class Origin(Recipe):
    track: str = ""
    digest: str = Field("", description="Of the road, the directions, and what set the speeds.")


def origin_of(reward: str) -> Origin | None:
    """None if it has no block."""
    if not (block := _BLOCK.search(reward)):
        return None
    try:
        return validated(Origin, dict(json.loads(block["origin"].strip() or "{}")))
    except (ValueError, TypeError, RecursionError):
        cause = f"what follows {BEGIN} is no JSON object. Mend it, or delete it."
    except InputError as error:
        cause = str(error)
    raise RewardError(Fault(cause, line=reward.count("\n", 0, block.start()) + 1))


def without_block(reward: str) -> str:
    return _BLOCK.sub("", reward)


def with_block_folded(reward: str) -> str:
    """With only the block's heading, which says all that matters of its rows."""
    return _BLOCK.sub(lambda block: BEGIN + block["origin"], reward)


def with_block(
    reward: str, origin: Origin, lines: dict[bool, RacingLine], speeds: tuple[float, float]
) -> str:
    """`lines` is keyed by is_reversed, and `speeds` are the slowest and fastest of the actions."""
    tables = {is_reversed: _table(line, speeds) for is_reversed, line in lines.items()}
    first = next(iter(lines.values()))
    lap_seconds = first.length / first.speeds.size * (1 / first.speeds.clip(*speeds)).sum()
    text = [
        f"{BEGIN} {json.dumps(origin.model_dump())}",
        f"IS_CIRCUIT = {first.track.closed}",
        f"LAP_STEPS = {lap_seconds * STEPS_PER_SECOND:.0f}  # at the line's speeds",
        f"SPEED_RANGE = {speeds[1] - speeds[0]:.2f}  # from the slowest action to the fastest",
        "# By is_reversed: x, y, speed, bend (1 / radius, + is left), left x, y, right x, y",
        "LINES = {",
    ]
    for is_reversed, table in tables.items():
        rows = (", ".join(f"{value:.3f}" for value in row) for row in table.tolist())
        text += [f"    {is_reversed}: (", *(f"        ({row})," for row in rows), "    ),"]
    block = "\n".join([*text, "}", END])
    if not _BLOCK.search(reward):
        return f"{reward.rstrip()}\n\n\n{block}\n"
    return _BLOCK.sub(lambda _: block, reward, count=1)


def _table(line: RacingLine, speeds: tuple[float, float]) -> Floats:
    """Evenly spaced, as the playbook's constants assume."""
    track = line.track
    count = min(round(line.length / SPACING), MAX_ROWS)
    along = np.linspace(0, line.length, count, endpoint=not track.closed)
    known = np.r_[0, np.cumsum(line.shape.lengths)]
    stations = np.interp(along, known, np.r_[line.stations, track.length])
    return np.column_stack(
        [
            as_rows(line.abreast(line.points, stations)),
            line.abreast(line.speeds, stations).clip(*speeds),
            line.abreast(line.shape.curvature, stations),
            *(track.sample(edge, stations) for edge in track.edges),
        ]
    )
