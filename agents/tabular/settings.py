"""A tabular learner's settings. Each yields a check, a form field and a flag."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

ALGORITHMS = {
    "q-learning": "Learns the best policy while it explores",
    "sarsa": "Learns the policy that it follows, exploration and all",
    "q-lambda": "Q-learning with traces, cut when it explores",
    "sarsa-lambda": "SARSA with traces",
    "q-replay": "Q-learning that also replays N stored steps",
    "td": "Learns the values of a fixed policy",
    "mc": "Averages whole returns; improves after a batch of episodes",
    "mc-optimistic": "Averages whole returns; improves after each episode",
    "q-iteration": "Sweeps the model towards the best values",
    "policy-evaluation": "Sweeps the model towards a fixed policy's values",
    "policy-iteration": "Evaluates a policy exactly, improves it, and repeats",
}
PLANNERS = ("q-iteration", "policy-evaluation", "policy-iteration")
DEFAULT_EPISODES, DEFAULT_SEEDS = 500, 30
EVALUATORS = ("td", "policy-evaluation")
MAX_REPLAYS = 1000

Schedule = Literal["constant", "geometric", "visits"]


class Tuning(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    alpha: float = Field(
        default=0.2, gt=0, le=1, description="α: how far an update moves Q towards its target."
    )
    epsilon: float = Field(
        default=0.1, ge=0, le=1, description="ε: the chance of a random action, among all of them."
    )
    gamma: float | None = Field(
        default=None, ge=0, le=1, description="γ: the discount. Without it, the world's own."
    )
    lambda_: float = Field(
        default=0.7, ge=0, le=1, description="λ: how slowly traces fade. 0 is the one-step method."
    )
    replays: int = Field(
        default=5, ge=0, le=MAX_REPLAYS, description="N: stored steps replayed after each real one."
    )
    replay_order: Literal["backward", "forward", "random"] = Field(
        default="backward",
        description="The newest N steps, newest or oldest first; or N drawn from all.",
    )
    alpha_schedule: Schedule = Field(
        default="constant",
        description="geometric: α times alpha_decay after each episode. visits: α / n(x,u) to the "
        "alpha_power.",
    )
    alpha_decay: float = Field(default=0.99, gt=0, le=1, description="For a geometric α.")
    alpha_power: float = Field(
        default=0.7, ge=0, le=1, description="For α by visits. Above 0.5, convergence is assured."
    )
    epsilon_schedule: Schedule = Field(
        default="constant",
        description="geometric: ε times epsilon_decay after each episode. visits: ε / n(x) to the "
        "epsilon_power.",
    )
    epsilon_decay: float = Field(default=0.99, gt=0, le=1, description="For a geometric ε.")
    epsilon_power: float = Field(default=1.0, ge=0, le=1, description="For ε by visits.")
    cut: Literal["exploring", "non-greedy", "never"] = Field(
        default="exploring",
        description="When Q(λ) clears its traces: whenever the ε draw fires, only when the action "
        "was not a greedy one (Watkins), or never.",
    )
    policy: Literal["random", "first", "optimal"] = Field(
        default="random",
        description="What td and policy-evaluation evaluate: all actions alike, always the first, "
        "or the best.",
    )
    batch_episodes: int = Field(
        default=30, ge=1, le=10**9, description="Episodes that mc runs between improvements."
    )
    starts: Literal["auto", "world", "exploring"] = Field(
        default="auto",
        description="exploring: begin each episode with a random state and action. "
        "auto: do so for mc only.",
    )
    step_limit: int | None = Field(
        default=None,
        ge=1,
        le=1_000_000,
        description="Cut an episode after this many steps. Without it, the world's own limit.",
    )


def knobs(algorithm: str) -> list[str]:
    """The main settings that matter to an algorithm."""
    if algorithm in PLANNERS:
        return ["gamma"]
    if algorithm.startswith("mc"):
        return ["epsilon", "gamma"]
    extra = ["lambda_"] * algorithm.endswith("lambda") + ["replays"] * (algorithm == "q-replay")
    return ["alpha", "epsilon", "gamma", *extra]
