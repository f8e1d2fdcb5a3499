"""Keep the racing line inside a reward true to the track, directions and actions that it meets."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from agents.garage.conditions import Conditions
from agents.garage.model import Model
from agents.rewards.line_block import Origin, origin_of, with_block
from sim.race.cars import Car
from sim.usercode.faults import REWARD_FILE
from tracks.errors import InputError
from tracks.racing_line import RacingLine, racing_line
from tracks.speeds import Limits
from tracks.track import Track
from tracks.validation import validated


def fitted(
    model: Model, tracks: Sequence[Track], car: Car, conditions: Conditions, **changes: Any
) -> Model:
    """The model itself, if its reward has no line or the right one.

    `changes` are to the line's Recipe. With any, a reward that has no line is given one.
    """
    reward = model.sources[REWARD_FILE]
    known = origin_of(reward)
    if known is None and not changes:
        return model
    if len(tracks) > 1 or tracks[0].is_endless:
        raise InputError(f"{REWARD_FILE} holds the racing line of one track. Train it on one.")
    track, origin = tracks[0], validated(Origin, (known.model_dump() if known else {}) | changes)
    commanded = model.space.table[:, 1].clip(car.min_speed, car.max_speed)
    speeds = float(commanded.min()), float(commanded.max())
    needs_car = (origin.method, origin.speeds) != ("k1999", "playbook")

    recipe = origin.method, origin.width, origin.speeds
    facts = repr((recipe, conditions.directions, speeds, needs_car and car)).encode()
    road = np.hstack([track.centre, track.left, track.right]).tobytes()
    digest = hashlib.sha256(facts + road).hexdigest()[:8]
    if known and known.digest == digest:
        return model
    origin = origin.model_copy(update={"track": track.name, "digest": digest})
    lines = {
        way: _line(track.driven(way), car if needs_car else None, origin, speeds[1])
        for way in conditions.directions
    }
    return model.with_reward(with_block(reward, origin, lines, speeds))


def _line(route: Track, car: Car | None, origin: Origin, top: float) -> RacingLine:
    if car is None:
        return racing_line(route, Limits.flat_out(top), origin)
    from sim.race.limits import limits_of  # numba is slow to import

    return racing_line(route, limits_of(car, top), origin)
