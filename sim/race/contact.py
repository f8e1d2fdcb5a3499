"""Two cars that touch. Each is a pair of discs, and they part as rigid bodies of equal mass."""

import cmath
import math
from itertools import product

from sim.jit import Record
from sim.race.cars import LENGTH, WIDTH

DISCS = ((LENGTH - WIDTH) / 2, (WIDTH - LENGTH) / 2)
"""How far ahead of the car's centre each lies. They are as wide as the car."""
RESTITUTION = 0.25
GYRATION_RADIUS = 0.2
"""More than the body's own, since the tyres resist a spin while the blow lasts."""


def overlap(one: Record, other: Record) -> bool:
    return any(abs(_disc(one, a) - _disc(other, b)) < WIDTH for a, b in product(DISCS, DISCS))


def collide(one: Record, other: Record, seconds: float) -> bool:
    """If they met in the last `seconds`, even in passing, bounce them apart."""
    closing = _velocity(one) - _velocity(other)
    touches = []
    for a, b in product(DISCS, DISCS):
        gap = _disc(one, a) - _disc(other, b)
        if touch := _first_touch(gap - closing * seconds, closing * seconds):
            touches.append((touch[0], abs(gap), a, b, touch[1], gap))
    if not touches:
        return False
    *_, a, b, normal, gap = min(touches, key=lambda touch: touch[:2])

    # Each lever turns an impulse along the normal into spin, and a spin into speed along it.
    levers = [
        (cmath.rect(ahead, -car["yaw"]) * normal).imag for car, ahead in ((one, a), (other, b))
    ]
    approach = _along(closing, normal) + levers[0] * one["yaw_rate"] - levers[1] * other["yaw_rate"]
    give = 2 + (levers[0] ** 2 + levers[1] ** 2) / GYRATION_RADIUS**2
    impulse = max(-(1 + RESTITUTION) * approach / give, 0.0)
    depth = max(WIDTH - _along(gap, normal), 0.0)
    for car, lever, sign in ((one, levers[0], 1), (other, levers[1], -1)):
        push, shift = (
            sign * impulse * normal * cmath.rect(1, -car["yaw"]),
            sign * depth / 2 * normal,
        )
        car["velocity"] += push.real
        car["slide"] += push.imag
        car["yaw_rate"] += sign * impulse * lever / GYRATION_RADIUS**2
        car["centre_x"] += shift.real
        car["centre_y"] += shift.imag
    return True


def _first_touch(start: complex, travel: complex) -> tuple[float, complex] | None:
    """The share of `travel` at which two discs' gap shrinks to their width, and its direction."""
    if abs(start) <= WIDTH:
        end = start + travel
        return (
            (0.0, start / abs(start) if start else 1j) if _along(end, start) <= WIDTH**2 else None
        )
    nearing, square = -_along(start, travel), abs(travel) ** 2
    room = nearing**2 - square * (abs(start) ** 2 - WIDTH**2)
    if nearing <= 0 or room < 0 or (share := (nearing - math.sqrt(room)) / square) > 1:
        return None
    return share, (start + share * travel) / WIDTH


def _disc(car: Record, ahead: float) -> complex:
    return complex(car["centre_x"], car["centre_y"]) + cmath.rect(ahead, car["yaw"])


def _velocity(car: Record) -> complex:
    return complex(car["velocity"], car["slide"]) * cmath.rect(1, car["yaw"])


def _along(vector: complex, direction: complex) -> float:
    return (vector * direction.conjugate()).real
