"""Every key that hyperparameters.json may hold. Each yields a check, a form field and a flag."""

from pydantic import BaseModel, ConfigDict, Field

from agents.deep.hyperparameters import Hyperparameters
from sim.race.rules import Rules

_USUAL = Rules()


class Conditions(BaseModel):
    """Named after the keys of DeepRacer-for-Cloud's run.env."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    reverse_direction: bool = Field(
        _USUAL.reverse_direction, description="Drive against the order of the track's waypoints."
    )
    alternate_driving_direction: bool = Field(
        _USUAL.alternate_direction,
        description="Turn round after each episode, so that the car learns both directions.",
    )
    start_position_offset: float = Field(
        _USUAL.start_offset,
        ge=0,
        le=1,
        description="Where the first episode starts, as a share of the lap.",
    )
    round_robin_advance_dist: float = Field(
        _USUAL.start_advance,
        ge=0,
        le=1,
        description="The share of a lap by which the start moves on after each episode, so that "
        "every corner is practised. 0 keeps it still.",
    )
    off_track_penalty: float = Field(
        _USUAL.off_track_penalty,
        ge=0,
        le=60,
        description="Seconds that a car is held after leaving the road in a race or evaluation.",
    )


class Settings(Conditions, Hyperparameters):
    def rules(self) -> Rules:
        return Rules(
            off_track_penalty=self.off_track_penalty,
            start_offset=self.start_position_offset,
            start_advance=self.round_robin_advance_dist,
            reverse_direction=self.reverse_direction,
            alternate_direction=self.alternate_driving_direction,
        )
