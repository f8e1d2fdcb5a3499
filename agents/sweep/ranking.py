"""Rank a sweep's variants, and say which cannot be told apart.

A variant has one figure for each seed: the geometric mean of its totals over the tracks. The
statistics are of their logarithms, since a bad seed is slower by a factor, not by some seconds.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.sweep.outcome import Outcome
from agents.sweep.spec import Sweep, Trial, Variant
from tracks.track import Floats

CONFIDENCE = 0.95
RESULT_COLUMNS = ("", "Variant", "Total s", "95% interval", "Clean", "Seeds", "Like")


@dataclass
class Result:
    variant: str
    choices: dict[str, Any]
    rank: int | None = None
    total_s: float | None = None
    low_s: float | None = None
    high_s: float | None = None
    clean_share: float | None = None
    seeds: int = 0
    """Those that have finished on every track."""
    failed: int = 0
    like: list[int] = field(default_factory=list)
    """The ranks that it cannot be told apart from."""


def ranked(sweep: Sweep, outcomes: Mapping[str, Outcome]) -> list[Result]:
    """The quickest first, and those with no whole seed yet last."""
    from scipy import stats  # slow to import

    by_seed: dict[Variant, dict[int, list[Trial]]] = defaultdict(lambda: defaultdict(list))
    for trial in sweep.trials:
        by_seed[trial.variant][trial.seed].append(trial)
    results, samples = [], []
    for variant in sweep.variants:
        seeds = [
            [outcomes.get(trial.key) for trial in trials] for trials in by_seed[variant].values()
        ]
        done = [[o for o in seed if o and o.total_s] for seed in seeds]
        whole = [seed for seed in done if len(seed) == len(seeds[0])]
        logs = np.array([np.log([o.total_s or 1 for o in seed]).mean() for seed in whole])
        result = Result(variant.label, variant.choices, seeds=len(whole))
        result.failed = sum(bool(o and o.error) for seed in seeds for o in seed)
        if whole:
            result.total_s = float(np.exp(logs.mean()))
            result.clean_share = float(np.mean([o.clean_share for seed in whole for o in seed]))
        if len(whole) > 1:
            margin = (
                stats.t.ppf((1 + CONFIDENCE) / 2, len(logs) - 1)
                * logs.std(ddof=1)
                / len(logs) ** 0.5
            )
            result.low_s, result.high_s = np.exp(
                logs.mean() + np.array([-margin, margin]).clip(-50, 50)
            ).tolist()
        results.append(result)
        samples.append(logs)

    order = sorted(range(len(results)), key=lambda index: results[index].total_s or np.inf)
    timed = [index for index in order if results[index].seeds]
    for place, (index, alike) in enumerate(
        zip(timed, _alike([samples[i] for i in timed]), strict=True)
    ):
        results[index].rank, results[index].like = place + 1, (np.flatnonzero(alike) + 1).tolist()
    return [results[index] for index in order]


def _alike(samples: list[Floats]) -> NDArray[np.bool_]:
    """Welch's test for each pair, with the Benjamini-Hochberg correction for testing them all."""
    from scipy import stats

    facts = np.array([(s.mean(), s.std(ddof=1) if len(s) > 1 else np.nan, len(s)) for s in samples])
    alike, (one, other) = np.zeros((len(samples),) * 2, bool), np.triu_indices(len(samples), 1)
    if len(one):
        with np.errstate(all="ignore"):
            chances = stats.ttest_ind_from_stats(
                *facts[one].T, *facts[other].T, equal_var=False
            ).pvalue
        is_alike = stats.false_discovery_control(np.nan_to_num(chances, nan=1)) > 1 - CONFIDENCE
        alike[one, other] = alike[other, one] = is_alike
    return alike


def verdict(results: list[Result]) -> str:
    timed = [result for result in results if result.rank]
    if len(timed) < 2:
        return "There is nothing to compare it with." if timed else "Nothing has a result."
    best = timed[0]
    if not best.like:
        return f"{best.variant} is the quickest, by more than chance would explain."
    names = [timed[rank - 1].variant for rank in best.like]
    others = " or ".join(names) if len(names) <= 2 else f"{len(names)} of the others"
    return f"{best.variant} leads, but cannot be told apart from {others}. More seeds may tell."


def result_rows(results: list[Result]) -> list[tuple[str, ...]]:
    """As RESULT_COLUMNS."""
    return [
        (
            str(r.rank or ""),
            r.variant,
            f"{r.total_s:.2f}" if r.total_s else "–",
            f"{r.low_s:.4g} to {r.high_s:.4g}" if r.low_s else "–",
            "–" if r.clean_share is None else f"{r.clean_share:.0%}",
            f"{r.seeds}" + f", {r.failed} failed" * bool(r.failed),
            " ".join(map(str, r.like[:6])) + " …" * (len(r.like) > 6),
        )
        for r in results
    ]
