"""The player's file: records, laps, medals and choices, in SQLite.

Its transactions keep the file whole through a crash, and while two copies of the app write to it.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tracks.errors import InputError, in_words
from tracks.storage import data_home

FORMAT = 1
PATIENCE = 10.0
"""Seconds to wait for another writer."""
TABLES = (
    """times (board, track, length, car, is_reversed, kind, identity, note, name, lap_s, total_s,
        set_on, PRIMARY KEY (board, kind, identity, note))""",
    "laps (board, name, is_opening, is_clean, seconds, moments)",
    "medals (challenge PRIMARY KEY, medal, score)",
    "choices (topic PRIMARY KEY, json)",
)


def store_path() -> Path:
    return data_home() / "player.sqlite"


@contextmanager
def opened(writing: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction. Reading never creates the file."""
    path = store_path()
    try:
        if writing:
            path.parent.mkdir(parents=True, exist_ok=True)
        place = path if writing or path.exists() else ":memory:"
        with closing(sqlite3.connect(place, PATIENCE, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise InputError(f"{path} was written by a newer Hairpin. Upgrade to open it.")
            for table in TABLES if version == 0 else ():
                database.execute(f"CREATE {'' if writing else 'TEMP'} TABLE {table}")
            if writing and version == 0:
                database.execute(f"PRAGMA user_version = {FORMAT}")
            yield database
            database.execute("COMMIT")
    except sqlite3.OperationalError as error:
        raise InputError(f"Could not use the records in {path}: {error}.") from None
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"{path} is damaged ({error}). Restore it from a copy, or move it away to start afresh."
        ) from None
    except OSError as error:
        raise InputError(f"Could not use the records. {in_words(error)}") from None


def recall(topic: str) -> str | None:
    with opened() as database:
        row = database.execute("SELECT json FROM choices WHERE topic = ?", [topic]).fetchone()
    return row[0] if row else None


def remember(topic: str, json: str) -> None:
    with opened(writing=True) as database:
        database.execute("REPLACE INTO choices VALUES (?, ?)", [topic, json])
