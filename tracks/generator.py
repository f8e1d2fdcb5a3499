"""Random circuits: a short tour of scattered points, with its corners rounded."""

import numpy as np

from tracks.layout import MIN_RADIUS, fitted_radii, least_radius, near_misses, rounded_circuit
from tracks.track import Floats, Track


def generate(seed: int | None = None) -> Track:
    """The same seed gives the same circuit, and it never crosses or touches itself."""
    seed = int(np.random.default_rng().integers(10_000)) if seed is None else seed
    rng = np.random.default_rng(seed)
    corners = int(rng.integers(6, 17))
    width = round(float(rng.uniform(0.8, 1.25)), 2)
    while True:
        points = _untangled(_scatter(rng, corners))
        radii = fitted_radii(points, rng.uniform(MIN_RADIUS, 2.4, corners))
        if radii.min() < least_radius(width):
            continue
        longest = np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1).argmax()
        order = np.roll(np.arange(corners), -longest)
        track = rounded_circuit(f"generated-{seed}", points[order], radii[order], width)
        if not len(near_misses(track)):
            return track


def _scatter(rng: np.random.Generator, count: int) -> Floats:
    """Points in a landscape field, each the most remote of a few candidates."""
    field = np.array([1.25, 0.8]) * np.sqrt(count) * 3.3
    points: Floats = rng.random((1, 2)) * field
    while len(points) < count:
        candidates = rng.random((4, 2)) * field
        room = np.linalg.norm(candidates[:, None] - points, axis=2).min(axis=1)
        points = np.vstack([points, candidates[room.argmax()]])
    return points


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
