"""Which episodes to analyse. Each field yields a flag and a form field."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from tracks.validation import ANY_CASE

if TYPE_CHECKING:  # the command line declares its flags from here, and must start quickly
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray


class Selection(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    phase: Annotated[Literal["auto", "training", "evaluation", "all"], ANY_CASE] = Field(
        "auto", description="Auto is training, unless there are only evaluations."
    )
    outcome: Annotated[Literal["all", "laps", "failures"], ANY_CASE] = Field(
        "all", description="Only the episodes that finished a lap, or only the others."
    )
    direction: Annotated[Literal["both", "forward", "reversed"], ANY_CASE] = Field(
        "both", description="Forward is the order of the track's waypoints."
    )
    from_iteration: int | None = Field(None, ge=0, description="The first iteration to include.")
    to_iteration: int | None = Field(None, ge=0, description="The last iteration to include.")
    min_progress: float | None = Field(
        None, ge=0, le=100, description="Only episodes that covered this percentage of a lap."
    )
    max_seconds: float | None = Field(
        None, gt=0, description="Only episodes that lasted no longer than this."
    )
    worker: int | None = Field(None, ge=0, description="Only this one of DeepRacer's workers.")

    def keeps(self, episodes: "pd.DataFrame") -> "NDArray[np.bool_]":
        is_training = episodes["phase"] == "training"
        is_lap, is_reversed = episodes["outcome"] == "lap complete", episodes["is_reversed"]
        kept = {
            "auto": is_training | (not is_training.any()),
            "training": is_training,
            "evaluation": ~is_training,
            "all": is_training | True,
        }[self.phase]
        kept &= {"all": True, "laps": is_lap, "failures": ~is_lap}[self.outcome]
        kept &= {"both": True, "forward": ~is_reversed, "reversed": is_reversed}[self.direction]
        for column, least, most in (
            ("iteration", self.from_iteration, self.to_iteration),
            ("progress", self.min_progress, None),
            ("seconds", None, self.max_seconds),
            ("worker", self.worker, self.worker),
        ):
            kept &= least is None or episodes[column] >= least
            kept &= most is None or episodes[column] <= most
        return kept.to_numpy()  # type: ignore[no-any-return]

    def __str__(self) -> str:
        given = self.model_dump(exclude_defaults=True)
        return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in given.items())
