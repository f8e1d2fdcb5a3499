"""PPO's settings, under DeepRacer's names. The defaults are our tuned values."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _loss_name(value: object) -> object:
    name = str(value).strip().lower().replace("_", " ")
    return "mean squared error" if name == "mse" else name


class Hyperparameters(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    lr: float | None = Field(
        None,
        gt=0,
        le=1,
        description="Learning rate: how far each update moves the network. A value given here "
        "stays constant. Without one, it starts at 0.004 and falls towards 0.0002.",
    )
    discount_factor: float = Field(
        0.985,
        ge=0,
        le=1,
        description="How much the next step's reward counts beside this one's. At 0.985 the car "
        "cares about the next four seconds or so.",
    )
    beta_entropy: float = Field(
        0.01,
        ge=0,
        le=1,
        description="A bonus for staying undecided. More explores for longer; less settles sooner.",
    )
    batch_size: int = Field(
        1024,
        ge=1,
        le=65_536,
        description="Steps of experience in each update. Small batches are noisier and slower.",
    )
    num_epochs: int = Field(
        2, ge=1, le=100, description="Passes over each iteration's experience before it is dropped."
    )
    loss_type: Annotated[Literal["huber", "mean squared error"], BeforeValidator(_loss_name)] = (
        Field(
            "huber", description="How errors of the value estimate count. Huber forgives big ones."
        )
    )
    gae_lambda: float = Field(
        0.9,
        ge=0,
        le=1,
        description="How far an action is judged by real rewards rather than by the value "
        "estimate. Hairpin only: DeepRacer fixes it at 0.95.",
    )
    num_episodes_between_training: int | None = Field(
        None,
        ge=1,
        le=1000,
        description="Learn after this many whole episodes, as DeepRacer does. Without it, learn "
        "from a slice of a large fleet, which is far faster.",
    )
    fleet_size: int = Field(
        256,
        ge=1,
        le=4096,
        description="Cars that train at once, unless episodes are counted. Hairpin only.",
    )
    rollout_steps: int = Field(
        32,
        ge=1,
        le=1024,
        description="Steps that each car drives in an iteration, unless episodes are counted. "
        "Hairpin only.",
    )
    term_cond_max_episodes: int | None = Field(
        None,
        ge=1,
        description="Stop after this many episodes, unless seconds or steps are asked for.",
    )
