"""Random circuits: a short tour of scattered points, with chicanes and hairpins let into it.

The ranges span those of DeepRacer's tracks: 0.6 to 1.5 m wide, up to 90 m long, with corners of
under half a metre and straights of over ten.
"""

from dataclasses import replace

import numpy as np

from tracks.layout import MIN_VERGE, fitted_radii, near_misses, rounded_circuit
from tracks.track import Floats, Track

ENDLESS = "generated"
"""The name of the track that is a new circuit again and again."""
SHOWCASE_SEED = 13
WIDTHS, CORNERS, SPACINGS, FEATURES = (0.6, 1.5), (4, 12), (2.6, 7.0), (1, 28)
WAYPOINT_SPACINGS = (0.12, 0.36)
CHICANES = ((0, 1, 0), (0, 0.6, -0.6, 0), (0, 0.6, -0.6, 0.6, 0))
TIGHTEST, WIDEST = 0.42, 5.0
SHORTEST, LONGEST, LONGEST_STRAIGHT = 14.0, 90.0, 12.0


def endless() -> Track:
    """One circuit stands for them all, wherever a single one is needed."""
    return replace(generate(SHOWCASE_SEED), name=ENDLESS, is_endless=True)


def generate(seed: int | None = None) -> Track:
    """The same seed gives the same circuit, and it never crosses or touches itself."""
    seed = int(np.random.default_rng().integers(10_000)) if seed is None else seed
    rng = np.random.default_rng(seed)
    width = round(WIDTHS[0] + float(np.ptp(WIDTHS)) * rng.beta(1.2, 1.8), 2)
    count, spacing = int(rng.integers(*CORNERS)), rng.uniform(*SPACINGS)
    pitch = rng.uniform(*WAYPOINT_SPACINGS)
    least, name = max(TIGHTEST, width / 2), f"{ENDLESS}-{seed}"

    def laid_out(corners: Floats) -> Track | None:
        """From rows of x, y and radius, with the start on the longest side."""
        points, radii = np.hsplit(np.roll(corners, -_sides(corners).argmax(), axis=0), [2])
        if fitted_radii(points, radii[:, 0]).min() < least - 1e-9:
            return None
        track = rounded_circuit(name, points, radii[:, 0], width, pitch)
        return None if track.length < SHORTEST or len(near_misses(track)) else track

    track, keeps_its_straight = None, rng.random() < 0.5
    while track is None:
        points = _untangled(_scatter(rng, count, spacing))
        corners = np.column_stack([points, least * (WIDEST / least) ** rng.random(count)])
        track, spacing = laid_out(corners), spacing * 1.02  # so that a hard draw still ends
    for _ in range(rng.integers(*FEATURES)):
        odds = _sides(corners) ** 3
        odds[odds.argmax()] *= not keeps_its_straight
        side = rng.choice(len(corners), p=odds / odds.sum())
        feature = _chicane(rng, least) if rng.random() < 0.5 else _hairpin(rng, least, width)
        trial = np.insert(corners, side, _placed(feature, corners[side - 1], corners[side], rng), 0)
        if (with_feature := laid_out(trial)) and with_feature.length < LONGEST:
            track, corners = with_feature, trial
    return track


def _sides(corners: Floats) -> Floats:
    """The length of the side that leads to each."""
    return np.asarray(np.linalg.norm((corners - np.roll(corners, 1, axis=0))[:, :2], axis=1))


def _scatter(rng: np.random.Generator, count: int, spacing: float) -> Floats:
    """Points in a landscape field, each the most remote of a few candidates."""
    field = rng.uniform(1.1, 1.7) ** np.array([1, -1]) * np.sqrt(count) * spacing
    points: Floats = rng.random((1, 2)) * field
    while len(points) < count:
        candidates = rng.random((3, 2)) * field
        room = np.linalg.norm(candidates[:, None] - points, axis=2).min(axis=1)
        points = np.vstack([points, candidates[room.argmax()]])
    return points


def _chicane(rng: np.random.Generator, least: float) -> Floats:
    """Rows of metres along a side, metres out from it, and radius."""
    swings = np.array(CHICANES[rng.integers(len(CHICANES))])
    pitch, radius = rng.uniform(0.8, 2.0), least * rng.uniform(1, 1.8)
    along = pitch * (np.arange(len(swings)) - (len(swings) - 1) / 2)
    aside = swings * pitch * rng.uniform(0.4, 2.2)
    return np.column_stack([along, aside, np.full(len(swings), radius)])


def _hairpin(rng: np.random.Generator, least: float, width: float) -> Floats:
    """Out along a straight, round, and back."""
    tip = (width + MIN_VERGE + 0.02) / 2 * 2.2 ** (rng.random() ** 2)
    mouth, entry = tip * rng.uniform(1, 1.4), least * rng.uniform(1, 2)
    depth = tip + entry + LONGEST_STRAIGHT * rng.random() ** 2
    return np.array([(-mouth, 0, entry), (-tip, depth, tip), (tip, depth, tip), (mouth, 0, entry)])


def _placed(feature: Floats, start: Floats, end: Floats, rng: np.random.Generator) -> Floats:
    """Near the middle of the side between two corners, to its left or right."""
    side = (end - start)[:2]
    x, y = side / np.linalg.norm(side)
    axes = np.array([[x, y], rng.choice([-1, 1]) * np.array([-y, x])])
    return np.column_stack(
        [start[:2] + side * rng.uniform(0.4, 0.6) + feature[:, :2] @ axes, feature[:, 2]]
    )


def _untangled(points: Floats) -> Floats:
    """2-opt: reverse any part of the tour that shortens it, which undoes every crossing."""
    gaps = np.linalg.norm(points[:, None] - points, axis=2).tolist()
    tour = list(range(len(points)))
    improved = True
    while improved:
        improved = False
        for i in range(1, len(tour) - 1):
            for j in range(i + 1, len(tour)):
                a, b, c, d = tour[i - 1], tour[i], tour[j], tour[(j + 1) % len(tour)]
                if gaps[a][c] + gaps[b][d] < gaps[a][b] + gaps[c][d] - 1e-9:
                    tour[i : j + 1] = reversed(tour[i : j + 1])
                    improved = True
    return points[tour]
