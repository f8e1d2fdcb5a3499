"""Every key that hyperparameters.json may hold. Each yields a check, a form field and a flag."""

from pydantic import BaseModel, ConfigDict, Field

from agents.deep.hyperparameters import Hyperparameters
from agents.garage.conditions import Conditions


class Coaching(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    stop_when_converged: bool = Field(
        False, description="Stop once the best checkpoint has ceased to improve. Hairpin only."
    )
    converged_after: int = Field(
        200,
        ge=1,
        description="A run has converged after this many iterations without a gain, if they are "
        "also a third of it. Hairpin only.",
    )
    tensorboard: bool = Field(
        False, description="Also write the metrics for TensorBoard, in the run. Hairpin only."
    )
    widen_to: float | None = Field(
        None,
        gt=0,
        le=1,
        description="For the playbook reward: each time that the car follows its line, widen the "
        "line's band by a tenth of the road, up to this share. Hairpin only.",
    )


class Settings(Coaching, Conditions, Hyperparameters):
    pass
