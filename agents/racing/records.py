"""Leaderboards, and the player's own best laps."""

import io
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from agents.racing.ghost import BestLaps
from agents.racing.plan import Assist, Board, Learner, Player, RacePlan
from agents.racing.rules import RECORD_LAPS
from agents.racing.store import opened
from sim.race.recording import Lap, Recording
from tracks.errors import InputError

KEPT_LAPS = 10
"""The player's quickest on a board, of opening laps and again of flying ones."""
ENTRY_COLUMNS = ("", "Driver", f"{RECORD_LAPS} laps", "Best lap", "With", "Set on")


class Entry(NamedTuple):
    """A person has one for each set of assists, and a run has one."""

    name: str
    kind: str
    note: str
    """A person's assists, or a model's sensors."""
    lap_s: float
    total_s: float | None
    set_on: str


def enter_lap(plan: RacePlan, recording: Recording, car: int) -> None:
    """The one that this car has just finished, and its total if that was the third."""
    entrant, seconds = plan.entrants[car], recording.lap_seconds[car]
    if not isinstance(entrant, Player | Learner):
        return
    laps = [recording.lap(car, index) for index in range(len(seconds))]
    counted = [(laps[-1:], None), *([(laps, sum(seconds))] * (len(laps) == RECORD_LAPS))]
    with opened(writing=True) as database:
        for some, total in counted:
            if isinstance(entrant, Learner):
                sensors = str(entrant.architecture.sensors).lower().replace("_", " ")
                who = entrant.identity, sensors, entrant.run_name
            else:
                used = Assist(int(np.bitwise_or.reduce([lap.assists for lap in some])))
                who = entrant.name.casefold(), ", ".join(used.words) or "no assists", entrant.name
            quickest = min(lap.seconds for lap in some)
            database.execute(
                """INSERT INTO times VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT (board, kind, identity, note) DO UPDATE SET
                    name = excluded.name, set_on = excluded.set_on,
                    lap_s = min(lap_s, excluded.lap_s),
                    total_s = coalesce(min(total_s, excluded.total_s), total_s, excluded.total_s)
                WHERE excluded.lap_s < lap_s OR excluded.total_s < coalesce(total_s, 1e99)""",
                [*plan.board, entrant.KIND, *who, quickest, total, date.today().isoformat()],
            )
        if isinstance(entrant, Player):
            lap, shelf = laps[-1], [plan.board.key, entrant.name.casefold(), laps[-1].is_opening]
            np.save(content := io.BytesIO(), lap.moments)
            database.execute(
                "INSERT INTO laps VALUES (?, ?, ?, ?, ?, ?)",
                [*shelf, lap.is_clean, lap.seconds, content.getvalue()],
            )
            database.execute(
                """DELETE FROM laps WHERE rowid IN (SELECT rowid FROM laps WHERE board = ?
                AND name = ? AND is_opening = ? ORDER BY seconds LIMIT -1 OFFSET ?)""",
                [*shelf, KEPT_LAPS],
            )


def kept_laps(board: Board, name: str) -> list[Lap]:
    """The quickest first."""
    with opened() as database:
        rows = database.execute(
            "SELECT seconds, is_opening, moments FROM laps WHERE board = ? AND name = ? ORDER BY 1",
            [board.key, name.casefold()],
        ).fetchall()
    return [
        Lap(seconds, bool(is_opening), np.load(io.BytesIO(content), allow_pickle=False))
        for seconds, is_opening, content in rows
    ]


def best_laps(board: Board, name: str) -> BestLaps | None:
    laps = kept_laps(board, name)
    opening, flying = (
        next((lap for lap in laps if lap.is_opening == kind), None) for kind in (1, 0)
    )
    return BestLaps(opening, flying) if opening else None


def teaching_laps(board: Board, name: str) -> list[Lap]:
    if laps := [lap for lap in kept_laps(board, name) if lap.is_clean]:
        return laps
    raise InputError(
        f"There is no clean lap by {name} of {board} to learn from. "
        "Drive one without leaving the road, in a race without collisions."
    )


def leaderboard(board: Board) -> list[Entry]:
    """By total, and then by best lap for those who have none."""
    with opened() as database:
        rows = database.execute(
            """SELECT name, kind, note, lap_s, total_s, set_on FROM times WHERE board = ?
            ORDER BY total_s IS NULL, total_s, lap_s""",
            [board.key],
        ).fetchall()
    return [Entry(*row) for row in rows]


def boards() -> list[Board]:
    """All that have a time."""
    with opened() as database:
        rows = database.execute(
            """SELECT board, track, length, car, is_reversed FROM times GROUP BY board
            ORDER BY track COLLATE NOCASE, car, is_reversed"""
        ).fetchall()
    return [Board(key, track, length, car, bool(back)) for key, track, length, car, back in rows]


def entry_rows(entries: Sequence[Entry]) -> list[tuple[str, ...]]:
    """As ENTRY_COLUMNS."""
    return [
        (str(place), name, f"{total:.2f}" if total else "–", f"{lap:.2f}", note, set_on)
        for place, (name, _, note, lap, total, set_on) in enumerate(entries, start=1)
    ]
