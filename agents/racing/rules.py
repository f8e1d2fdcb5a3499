"""What may be chosen for one race. Each choice yields a check, a form field and a flag."""

from pydantic import BaseModel, ConfigDict, Field

MAX_LAPS = 20
RECORD_LAPS = 3
"""A total counts for the records over this many laps, as in the league."""


class RaceRules(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    laps: int = Field(RECORD_LAPS, ge=1, le=MAX_LAPS, description="A total over 3 is a record.")
    collisions: bool = Field(
        False, description="Cars start from a grid and can hit one another. It sets no records."
    )
    reverse: bool = Field(False, description="Drive the other way round.")
