"""The learners' settings, under DeepRacer's names. The defaults are our tuned values."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from tracks.validation import ANY_CASE


def _loss_name(value: object) -> object:
    name = str(value).strip().lower().replace("_", " ")
    return "mean squared error" if name == "mse" else name


def _exploration_name(value: object) -> object:
    name = str(value).strip().lower().replace("_", "-").replace(" ", "-")
    aliases = dict.fromkeys(("egreedy", "epsilon-greedy", "epsilongreedy"), "e-greedy")
    # DeepRacer's name for sampling from a continuous policy
    return (aliases | {"additive-noise": "categorical"}).get(name, name)


class Hyperparameters(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    lr: float | None = Field(
        None,
        gt=0,
        le=1,
        description="Learning rate: how far each update moves the network. A value given here "
        "stays constant. Without one, it starts high and falls as training goes on.",
    )
    discount_factor: float = Field(
        0.975,
        ge=0,
        le=1,
        description="How much the next step's reward counts beside this one's. At 0.975 the car "
        "cares about the next three seconds or so.",
    )
    beta_entropy: float | None = Field(
        None,
        ge=0,
        le=1,
        description="A bonus for staying undecided. More explores for longer; less settles sooner. "
        "If not set, it falls as training goes on.",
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
    exploration_type: Annotated[
        Literal["categorical", "e-greedy"], BeforeValidator(_exploration_name)
    ] = Field(
        "categorical",
        description="Categorical draws each action by its odds. E-greedy takes the best, or at "
        "times any at random; it needs discrete actions.",
    )
    e_greedy_value: float = Field(
        0.05, ge=0, le=1, description="The share of e-greedy's actions that stay random for good."
    )
    epsilon_steps: int = Field(
        10_000, ge=1, description="Steps over which that share falls from 1 to e_greedy_value."
    )
    sac_alpha: float = Field(
        0.2,
        ge=0,
        le=100,
        description="SAC's bonus for staying undecided, beside a typical step's reward of 1.",
    )
    schedule_stretch: float = Field(
        1.0,
        ge=0.01,
        le=1000,
        description="Where lr or beta_entropy is not set, it falls this many times as slowly. "
        "Hairpin only.",
    )
    gae_lambda: float = Field(
        0.93,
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
    image: Annotated[Literal["compact", "exact"], ANY_CASE] = Field(
        "compact",
        description="Exact is DeepRacer's 160x120 image and layers. Compact is a small copy of "
        "both, and trains many times as fast. Hairpin only.",
    )
    device: Annotated[Literal["auto", "cpu", "cuda", "mps"], ANY_CASE] = Field(
        "auto",
        description="Where the networks run. Auto times a camera's network on the processor and "
        "on any GPU, and takes the faster. Hairpin only.",
    )

    def epsilon(self, steps: int) -> float | None:
        """The share of random actions after this many steps, if exploration is e-greedy."""
        if self.exploration_type != "e-greedy":
            return None
        return 1 - (1 - self.e_greedy_value) * min(steps / self.epsilon_steps, 1)


def tuned_for(image: str | None, algorithm: str) -> dict[str, Any]:
    """Where our values for a camera or for SAC differ from the defaults."""
    values: dict[str, Any] = {}
    if image:
        values |= {"batch_size": 256, "num_epochs": 1, "discount_factor": 0.97, "gae_lambda": 0.9}
    if image == "exact":
        values |= {"batch_size": 128, "fleet_size": 64}
    if algorithm == "sac":
        values |= {"batch_size": 128 if image else 512, "fleet_size": 32, "rollout_steps": 16}
    return values
