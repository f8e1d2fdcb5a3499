"""How the player likes to race, kept from one day to the next."""

import json
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from agents.racing.plan import Assist
from agents.racing.store import recall, remember
from tracks.errors import InputError
from tracks.validation import validated

ASSISTS = {
    "steering_assist": Assist.STEERING,
    "braking_assist": Assist.BRAKING,
    "slow_time": Assist.SLOW_TIME,
}


class Preferences(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    name: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=24, pattern=r"^\P{Cc}*$"),
    ] = Field("You", description="Your name in the records. Each name has a ghost of its own.")
    steering_assist: bool = Field(
        True, description="Steers you away from the edge, at a cost in speed."
    )
    braking_assist: bool = Field(True, description="Slows you for the corners.")
    slow_time: bool = Field(False, description="Everything runs at 60% of its speed.")
    guide: bool = Field(False, description="Draws the racing line, red where you must brake.")

    @property
    def assists(self) -> Assist:
        return Assist(sum(assist for name, assist in ASSISTS.items() if getattr(self, name)))


def load_preferences() -> Preferences:
    """A race will say so if the records cannot be read."""
    with suppress(InputError):
        return validated(Preferences, json.loads(recall("preferences") or "{}"))
    return validated(Preferences, {})


def change_preferences(**changes: Any) -> Preferences:
    changed = validated(Preferences, load_preferences().model_dump() | changes)
    remember("preferences", changed.model_dump_json())
    return changed
