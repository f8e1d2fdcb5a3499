"""The player's medals, and their work on each challenge."""

import json
from typing import Any, NamedTuple

from agents.career.tasks import Challenge, Driving, Medal
from agents.racing.store import opened, recall, remember

RANKS = ("Passenger", "Learner", "Driver", "Mechanic", "Engineer", "Team boss", "Champion")


class Best(NamedTuple):
    medal: Medal
    score: float


def bests() -> dict[str, Best]:
    """By the key of each challenge that has a result."""
    with opened() as database:
        rows = database.execute("SELECT challenge, medal, score FROM medals").fetchall()
    return {key: Best(Medal(medal), score) for key, medal, score in rows}


def enter_score(challenge: Challenge, score: float) -> None:
    with opened(writing=True) as database:
        database.execute(
            """INSERT INTO medals VALUES (?, ?, ?) ON CONFLICT (challenge) DO UPDATE
            SET medal = max(medal, excluded.medal), score = excluded.score
            WHERE ? * (excluded.score - score) > 0""",
            [challenge.key, int(challenge.medal(score)), score, challenge.sign],
        )


def rank(points: int, most: int) -> str:
    """A gold is three points. Only a full set makes a champion."""
    return RANKS[points and 1 + points * (len(RANKS) - 2) // most]


def saved_work(challenge: Challenge) -> Any:
    assert not isinstance(challenge.task, Driving)
    saved = recall(f"career/{challenge.key}")
    return json.loads(saved) if saved else challenge.task.start


def save_work(challenge: Challenge, work: Any) -> None:
    remember(f"career/{challenge.key}", json.dumps(work))
