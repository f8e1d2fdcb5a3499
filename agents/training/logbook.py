"""Sum up the iterations between two evaluations as one line of metrics."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

import numpy as np

from agents.deep.experience import Batch, Diagnostics
from agents.garage.actions import ActionSpace
from agents.runs.checkpoint import Tally
from agents.runs.metrics import Metrics, Score
from agents.training.rollout import Ending
from sim.race.reward import MAX_COMPONENTS
from sim.race.rules import Status


class Logbook:
    def __init__(self, space: ActionSpace) -> None:
        self._space = space
        self._endings: list[Ending] = []
        self._action_counts = np.zeros(len(space.landmarks))
        self._component_sums: dict[str, float] = {}
        self._component_steps = 0

    def add(self, batch: Batch, endings: Sequence[Ending]) -> None:
        self._endings += endings
        taken = self._space.nearest_landmarks(batch.actions[batch.driving])
        self._action_counts += np.bincount(taken, minlength=len(self._action_counts))

    def add_components(self, steps: Iterable[Mapping[str, float]]) -> None:
        sums = self._component_sums
        for components in steps:
            self._component_steps += 1
            for name, value in components.items():
                if name in sums or len(sums) < MAX_COMPONENTS:
                    sums[name] = sums.get(name, 0.0) + value

    def close_line(
        self, tally: Tally, score: Score, is_best: bool, diagnostics: Diagnostics
    ) -> Metrics:
        endings, self._endings = self._endings, []
        shares = self._action_counts / self._action_counts.sum()
        self._action_counts[:] = 0
        exits = Counter(ending.waypoint for ending in endings if ending.is_shown_exit)
        components = {k: total / self._component_steps for k, total in self._component_sums.items()}
        self._component_sums, self._component_steps = {}, 0
        return Metrics(
            steps=tally.steps,
            seconds=round(tally.seconds, 3),
            episodes=tally.episodes,
            iterations=tally.iterations,
            train_progress=_mean([max(ending.progress, 0) for ending in endings]),
            train_reward=_mean([ending.reward for ending in endings]),
            train_lap_s=_mean([e.lap_time for e in endings if e.status == Status.LAP_COMPLETE]),
            eval_progress=score.progress,
            eval_clean_share=score.clean_share,
            eval_lap_s=score.lap_s,
            is_best=is_best,
            action_shares=shares.round(4).tolist(),
            most_exits_waypoint=exits.most_common(1)[0][0] if exits else None,
            components=components,
            **asdict(diagnostics),
        )


def _mean(values: Sequence[float]) -> float | None:
    mean = sum(value / len(values) for value in values)
    return mean if values and math.isfinite(mean) else None
