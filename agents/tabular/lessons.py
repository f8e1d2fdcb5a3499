"""Ready-made comparisons. The first five are the demonstrations of Lucian Bușoniu's lecture."""

from typing import Any, NamedTuple

from agents.tabular.curves import Contender
from agents.tabular.settings import Tuning


class Walk(NamedTuple):
    """A scripted episode on a map. Moves in lower case count as exploring."""

    start: tuple[int, int]
    moves: str


class Lesson(NamedTuple):
    title: str
    world: str
    contenders: list[Contender]
    notice: str
    script: tuple[Walk, ...] = ()


def _each(*algorithms: str, **settings: Any) -> list[Contender]:
    return [Contender(algorithm, Tuning(**settings)) for algorithm in algorithms]


_DEMO = {"alpha": 0.2, "epsilon": 0.3}
_SIX_STEPS = (Walk((3, 1), "UUUrRR"),)

LESSONS = [
    Lesson(
        "Monte Carlo, two ways",
        "cleaning_robot",
        _each("mc", "mc-optimistic", epsilon=0.3),
        "Nothing changes until an episode ends. mc holds its policy for 30 episodes, then starts "
        "its averages afresh. The optimistic kind improves at once, but never forgets the returns "
        "of its early, worse policies.",
    ),
    Lesson(
        "SARSA and Q-learning",
        "cleaning_robot",
        _each("sarsa", "q-learning", **_DEMO),
        "Both learn to pass the near prize for the far one. Q-learning's values settle on the "
        "exact ones. SARSA's stay lower and keep moving: they include the cost of exploring.",
    ),
    Lesson(
        "Eligibility traces",
        "cleaning_robot",
        _each("sarsa-lambda", "q-lambda", lambda_=0.5, **_DEMO),
        "The glow behind the robot is its trace. When a reward comes, every glowing state learns. "
        "Watch Q(λ) lose its trace whenever it explores, while SARSA(λ) keeps its own.",
    ),
    Lesson(
        "Experience replay",
        "cleaning_robot",
        _each("q-learning", "q-replay", replays=5, **_DEMO),
        "After each real step, the second robot learns again from its last five, newest first. "
        "It needs fewer episodes for the same error, at six updates a step.",
    ),
    Lesson(
        "When to replace a machine",
        "machine_replacement",
        _each("sarsa", "q-learning", alpha=0.1, epsilon=0.3),
        "The best plan replaces at wear 4, but only just, so a constant α keeps both wavering. "
        "SARSA leans towards waiting there: exploring will soon replace the machine anyway.",
    ),
    Lesson(
        "One step against traces",
        "grid_navigation",
        _each("sarsa", "sarsa-lambda", "q-lambda", alpha=1, lambda_=0.7),
        "Press n six times: all walk one path. SARSA learns just its last step. By traces the "
        "reward reaches back: 10, 3.5, 1.225 and on. Q(λ) stops at move four, which explored.",
        _SIX_STEPS,
    ),
    Lesson(
        "Forward against backward replay",
        "grid_navigation",
        _each("q-replay", alpha=1, replays=6, replay_order="forward")
        + _each("q-replay", alpha=1, replays=6, replay_order="backward"),
        "Press n six times. Oldest first, the reward moves back one step, to 5. Newest first, each "
        "update builds on the one before, and the whole path learns: 10, 5, 2.5 and on.",
        _SIX_STEPS,
    ),
    Lesson(
        "Replay joins two episodes",
        "grid_navigation",
        _each("q-lambda", "q-replay", alpha=1, lambda_=0.7, replays=6),
        "Press e twice. The first episode is cut off with no reward; the second crosses its path "
        "and finds the goal. Replay carries that value into the first path. Traces cannot.",
        (Walk((1, 1), "RRU"), Walk((2, 3), "URU")),
    ),
    Lesson(
        "SARSA and Q-learning on the cliff",
        "cliff_walking",
        _each("sarsa", "q-learning", alpha=0.5, epsilon=0.1),
        "Q-learning finds the shortest way, along the edge, and falls whenever it explores there. "
        "SARSA allows for its own slips, keeps away, and earns more. Press b for many seeds.",
    ),
    Lesson(
        "No exploration",
        "cleaning_robot",
        _each("q-learning", epsilon=0) + _each("q-learning", epsilon=0.3),
        "With ε = 0 the robot repeats whatever paid first, and may never find the better prize. "
        "Press r to try another seed, or b to see how often it is stuck.",
    ),
]
