"""Learning curves: of one method as it runs, and of several over many seeds."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from agents.tabular.exact import Problem
from agents.tabular.learner import Learner, make_method
from agents.tabular.method import ENDLESS, Method
from agents.tabular.settings import PLANNERS, Tuning
from sim.grid.world import World
from tracks.track import Floats

MEASURES = {
    "return": "Return",
    "length": "Episode length",
    "error": "Error against exact Q",
    "optimal_share": "Optimal actions",
}
COLOURS = ("#e8a020", "#3898e0", "#e85898", "#38b878")
MAX_CONTENDERS = len(COLOURS)
POINTS = 100


class Contender(NamedTuple):
    algorithm: str
    tuning: Tuning


def labels(contenders: Sequence[Contender]) -> list[str]:
    """Each one's algorithm, with the settings in which they differ."""
    differing = [
        key for key in Tuning.model_fields if len({getattr(c.tuning, key) for c in contenders}) > 1
    ]
    return [
        " ".join([algorithm, *(f"{key.rstrip('_')}={getattr(tuning, key)}" for key in differing)])
        for algorithm, tuning in contenders
    ]


class Curve:
    """Rows of the round, then MEASURES. Return and length are means since the row before."""

    def __init__(self, method: Method) -> None:
        self.method = method
        self.rows: list[tuple[float, ...]] = []
        self._before = np.zeros(3)

    def sample(self) -> None:
        method, means = self.method, [np.nan, np.nan]
        if isinstance(method, Learner):
            totals = np.array(
                [method.rounds, method.now["ended_return"], method.now["ended_steps"]]
            )
            (episodes, *sums), self._before = totals - self._before, totals
            means = [total / episodes for total in sums]
        self.rows.append((method.rounds, *means, *method.accuracy()))

    def catch_up(self) -> None:
        if self.method.rounds >= self._due:
            self.sample()

    def advance(self, steps: int = ENDLESS, rounds: int = ENDLESS) -> None:
        method = self.method
        last_step, last_round = method.steps + steps, method.rounds + rounds
        while method.steps < last_step and method.rounds < last_round and not method.finished:
            method.advance(last_step - method.steps, min(self._due, last_round) - method.rounds)
            self.catch_up()

    @property
    def _due(self) -> int:
        """Rows thin out as a run grows, so that a billion episodes need under two thousand."""
        last = int(self.rows[-1][0]) if self.rows else 0
        return last + 1 + last // POINTS


@dataclass
class Comparison:
    world: str
    labels: list[str]
    rounds: Floats
    samples: Floats
    """Indexed [contender, seed, point, measure]."""

    @cached_property
    def means(self) -> Floats:
        return np.asarray(self.samples.mean(axis=1))

    @cached_property
    def margins(self) -> Floats:
        """Half the width of the 95% confidence interval of each mean."""
        from scipy.special import stdtrit

        seeds = self.samples.shape[1]
        return np.asarray(stdtrit(seeds - 1, 0.975) * self.samples.std(axis=1, ddof=1) / seeds**0.5)

    def csv(self) -> bytes:
        file = io.StringIO()
        writer = csv.writer(file)
        writer.writerow(
            ["learner", "episode", *(m + end for m in MEASURES for end in ("", "_margin"))]
        )
        for label, table in zip(
            self.labels, np.stack([self.means, self.margins], axis=-1), strict=True
        ):
            for episode, row in zip(self.rounds, table, strict=True):
                writer.writerow(
                    [label, int(episode), *("" if np.isnan(v) else v for v in row.flat)]
                )
        return file.getvalue().encode()

    def png(self) -> bytes:
        from matplotlib.figure import Figure  # slow to import

        figure = Figure(figsize=(10, 7), layout="constrained")
        title = f"{self.world}: means of {self.samples.shape[1]} seeds, with 95% confidence bands"
        figure.suptitle(title, parse_math=False)
        means, margins = self.means, self.margins
        for index, name in enumerate(MEASURES.values()):
            axes = figure.add_subplot(2, 2, index + 1, title=name, xlabel="Episodes or sweeps")
            for label, colour, mean, margin in zip(
                self.labels, COLOURS, means[..., index], margins[..., index], strict=False
            ):
                axes.plot(self.rounds, mean, color=colour, label=label)
                axes.fill_between(
                    self.rounds, mean - margin, mean + margin, color=colour, alpha=0.25, lw=0
                )
            axes.grid(alpha=0.3)
        axes.legend()
        file = io.BytesIO()
        figure.savefig(file, format="png", dpi=120)
        return file.getvalue()


def compare(
    world: World,
    contenders: Sequence[Contender],
    rounds: int,
    seeds: int,
    first_seed: int = 0,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Comparison:
    marks = np.unique(np.linspace(0, rounds, POINTS + 1).round().astype(int))[1:]
    samples = np.empty((len(contenders), seeds, len(marks), len(MEASURES)))
    problem_for = cache(partial(Problem, world))
    for index, (algorithm, tuning) in enumerate(contenders):
        problem = problem_for(tuning.gamma)
        for seed in range(1 if algorithm in PLANNERS else seeds):  # planners draw no numbers
            curve = Curve(make_method(algorithm, problem, tuning, first_seed + seed))
            for mark in marks.tolist():
                curve.method.advance(rounds=mark - curve.method.rounds)
                curve.sample()
                on_progress((index + (seed + mark / rounds) / seeds) / len(contenders))
            samples[index, seed:] = np.array(curve.rows)[:, 1:]
    return Comparison(world.name, labels(contenders), marks.astype(float), samples)
