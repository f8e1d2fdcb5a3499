"""Where a car is on its road.

Every search walks along the road from where the car last was, so a stretch that merely lies
close is never mistaken for the car's own, and a long track costs no more than a short one.
"""

import math

from sim.jit import kernel
from sim.race.cars import NOSE, WHEEL_TRACK, WHEELBASE
from sim.race.routes import CENTRE, LEFT, RIGHT
from sim.race.state import Record, Records

WHEEL_REACH = math.hypot(NOSE + WHEELBASE / 2, WHEEL_TRACK / 2)
"""From the nose to the farthest wheel."""


@kernel
def place(car: Record, route: Record, sections: Records, station: float, lane: int) -> None:
    """Stand the car at rest, midway between the centre line and `lane` (LEFT, CENTRE or RIGHT)."""
    within_lap = station % route.length if route.per_lap else station
    low, high = route.first + 0, route.last + 0
    while low < high:
        middle = (low + high + 1) // 2
        if sections[middle].station <= within_lap:
            low = middle
        else:
            high = middle - 1
    here, ahead = sections[low], sections[low + 1]
    share = (within_lap - here.station) / (ahead.station - here.station)
    from_x, from_y = (here.x[CENTRE] + here.x[lane]) / 2, (here.y[CENTRE] + here.y[lane]) / 2
    to_x, to_y = (ahead.x[CENTRE] + ahead.x[lane]) / 2, (ahead.y[CENTRE] + ahead.y[lane]) / 2
    car.centre_x = from_x + share * (to_x - from_x)
    car.centre_y = from_y + share * (to_y - from_y)
    car.yaw = math.atan2(ahead.y[CENTRE] - here.y[CENTRE], ahead.x[CENTRE] - here.x[CENTRE])
    car.velocity = car.yaw_rate = car.moved = car.steering_angle = car.speed = 0.0
    car.section = low - route.first
    car.station, car.projection_distance = station, within_lap


@kernel
def measure(car: Record, route: Record, sections: Records) -> None:
    """Fill in everything that `params` says of the car's position."""
    cos, sin = math.cos(car.yaw), math.sin(car.yaw)
    x, y = car.centre_x + NOSE * cos, car.centre_y + NOSE * sin
    car.x, car.y, car.heading = x, y, math.degrees(car.yaw)

    index, mid_x, mid_y = nearest(route, sections, CENTRE, route.first + car.section, x, y)
    here = sections[index]
    station = here.station + math.sqrt(_squared(mid_x - here.x[CENTRE], mid_y - here.y[CENTRE]))
    if route.per_lap:
        car.station += station - car.projection_distance
        laps = (index - route.first) // route.per_lap - 1
        index -= laps * route.per_lap
        car.projection_distance = station - laps * route.length
    else:
        car.station = station
        car.projection_distance = min(max(station, 0.0), route.length)
    car.section = index - route.first
    car.waypoint_behind = here.waypoint
    car.waypoint_ahead = (here.waypoint + 1) % route.waypoints
    car.distance_from_center = math.sqrt(_squared(x - mid_x, y - mid_y))

    _, left_x, left_y = nearest(route, sections, LEFT, index, mid_x, mid_y)
    _, right_x, right_y = nearest(route, sections, RIGHT, index, mid_x, mid_y)
    car.track_width = math.sqrt(_squared(left_x - right_x, left_y - right_y))
    car.is_left_of_center = _squared(x - left_x, y - left_y) < _squared(x - right_x, y - right_y)

    room = min(_squared(mid_x - left_x, mid_y - left_y), _squared(mid_x - right_x, mid_y - right_y))
    wheels_on = 4
    if (car.distance_from_center + WHEEL_REACH) ** 2 >= room:
        for wheel in range(4):
            forward, left = (wheel // 2 - 0.5) * WHEELBASE, (wheel % 2 - 0.5) * WHEEL_TRACK
            wheel_x = car.centre_x + forward * cos - left * sin
            wheel_y = car.centre_y + forward * sin + left * cos
            wheels_on -= border_crossed(route, sections, index, wheel_x, wheel_y) != CENTRE
    car.all_wheels_on_track = wheels_on == 4
    car.is_offtrack = wheels_on == 0


@kernel
def nearest(
    route: Record, sections: Records, line: int, start: int, x: float, y: float
) -> tuple[int, float, float]:
    """Walk from section `start` to the nearest point of a line. Returns its section and place."""
    best = start
    least, best_x, best_y = _project(sections[start], sections[start + 1], line, x, y)
    for direction in (1, -1):
        index = start + direction
        # Two sections past the best, so that one kink in the line does not end the walk.
        while route.first <= index <= route.last and (index - best) * direction <= 2:
            gap, near_x, near_y = _project(sections[index], sections[index + 1], line, x, y)
            if gap < least:
                best, least, best_x, best_y = index, gap, near_x, near_y
            index += direction
    return best, best_x, best_y


@kernel
def border_crossed(route: Record, sections: Records, start: int, x: float, y: float) -> int:
    """LEFT or RIGHT for a point beyond that border; CENTRE for one on the road."""
    index = start
    while index < route.last and _is_past(sections[index + 1], x, y):
        index += 1
    while index > route.first and not _is_past(sections[index], x, y):
        index -= 1
    here, ahead = sections[index], sections[index + 1]
    if _side(here.x[LEFT], here.y[LEFT], ahead.x[LEFT], ahead.y[LEFT], x, y) > 0:
        return LEFT
    if _side(here.x[RIGHT], here.y[RIGHT], ahead.x[RIGHT], ahead.y[RIGHT], x, y) < 0:
        return RIGHT
    return CENTRE


@kernel
def _project(
    here: Record, ahead: Record, line: int, x: float, y: float
) -> tuple[float, float, float]:
    along_x, along_y = ahead.x[line] - here.x[line], ahead.y[line] - here.y[line]
    share = (x - here.x[line]) * along_x + (y - here.y[line]) * along_y
    share = min(max(share / (_squared(along_x, along_y) + 1e-30), 0.0), 1.0)
    near_x, near_y = here.x[line] + share * along_x, here.y[line] + share * along_y
    return _squared(x - near_x, y - near_y), near_x, near_y


@kernel
def _is_past(section: Record, x: float, y: float) -> bool:
    return _side(section.x[LEFT], section.y[LEFT], section.x[RIGHT], section.y[RIGHT], x, y) >= 0


@kernel
def _side(from_x: float, from_y: float, to_x: float, to_y: float, x: float, y: float) -> float:
    """Positive if the point lies to the left of the line."""
    return (to_x - from_x) * (y - from_y) - (to_y - from_y) * (x - from_x)


@kernel
def _squared(x: float, y: float) -> float:
    return x * x + y * y
