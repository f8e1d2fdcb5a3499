"""Where a car is on its road.

Every search walks along the road from where the car last was, so a stretch that merely lies
close is never mistaken for the car's own, and a long track costs no more than a short one.
"""

import math

from sim.jit import Record, Records, kernel
from sim.race.cars import NOSE, WHEEL_TRACK, WHEELBASE
from sim.race.routes import CENTRE, LEFT, RIGHT
from tracks.track import Floats


@kernel
def stand(car: Record, route: Record, sections: Records, station: float, side: float) -> None:
    """Set the car at rest on the centre line (`side` 0), or in the left (1) or right (-1) lane."""
    index, car.centre_x, car.centre_y, _ = lane_point(route, sections, station, side)
    here, ahead = sections[index], sections[index + 1]
    car.yaw = math.atan2(ahead.y[CENTRE] - here.y[CENTRE], ahead.x[CENTRE] - here.x[CENTRE])
    car.velocity = car.slide = car.yaw_rate = car.wheel_angle = car.moved = 0.0
    car.steering_angle = car.speed = 0.0
    car.section = index - route.first
    car.station = station
    car.projection_distance = station % route.length if route.per_lap else station
    measure(car, route, sections)
    car.previous_station = car.station
    car.reversing_steps = car.immobile_steps = 0


@kernel
def place_cars(cars: Records, poses: Floats, routes: Records, sections: Records) -> None:
    """`poses` has a row for each car: its nose's x and y, its heading, and roughly its station."""
    for index in range(len(cars)):
        car, pose = cars[index], poses[index]
        route = routes[car.route]
        car.yaw = (math.radians(pose[2]) + math.pi) % math.tau - math.pi
        car.centre_x = pose[0] - NOSE * math.cos(car.yaw)
        car.centre_y = pose[1] - NOSE * math.sin(car.yaw)
        car.section = lane_point(route, sections, pose[3], 0.0)[0] - route.first
        car.station = pose[3]
        car.projection_distance = pose[3] % route.length
        measure(car, route, sections)


@kernel
def lane_point(
    route: Record, sections: Records, station: float, side: float
) -> tuple[int, float, float, float]:
    """Its section, x, y and distance from the centre line. A lane lies halfway to a border."""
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
    x = here.x[CENTRE] + share * (ahead.x[CENTRE] - here.x[CENTRE])
    y = here.y[CENTRE] + share * (ahead.y[CENTRE] - here.y[CENTRE])
    _, edge_x, edge_y = nearest(route, sections, LEFT if side > 0 else RIGHT, low, x, y)
    east, north = (edge_x - x) * abs(side) / 2, (edge_y - y) * abs(side) / 2
    return low, x + east, y + north, math.sqrt(_squared(east, north))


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

    wheels_on = 4
    for border, edge_x, edge_y in ((LEFT, left_x, left_y), (RIGHT, right_x, right_y)):
        # No border comes nearer to `mid` than its edge point, so a wheel within that is safe.
        room = _squared(mid_x - edge_x, mid_y - edge_y)
        for wheel in range(4):
            forward, left = (wheel // 2 - 0.5) * WHEELBASE, (wheel % 2 - 0.5) * WHEEL_TRACK
            wheel_x = car.centre_x + forward * cos - left * sin
            wheel_y = car.centre_y + forward * sin + left * cos
            if _squared(wheel_x - mid_x, wheel_y - mid_y) >= room:
                wheels_on -= is_beyond(route, sections, border, index, wheel_x, wheel_y)
    car.all_wheels_on_track = wheels_on == 4
    car.is_offtrack = wheels_on <= 0


@kernel
def nearest(
    route: Record, sections: Records, line: int, start: int, x: float, y: float
) -> tuple[int, float, float]:
    """Walk from section `start` to the nearest point of a line. Returns its section and place."""
    best = start = min(max(start + sections[start].abreast[line], route.first), route.last)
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
def is_beyond(
    route: Record, sections: Records, border: int, start: int, x: float, y: float
) -> bool:
    """Whether a point lies off the road on the side of `border`, which is LEFT or RIGHT."""
    index, near_x, near_y = nearest(route, sections, border, start, x, y)
    # At a corner of the border, the two pieces that meet there have an equal say.
    along_x = along_y = 0.0
    for piece in range(max(index - 1, route.first), min(index + 1, route.last) + 1):
        here, ahead = sections[piece], sections[piece + 1]
        end = ahead if piece < index else here
        if piece == index or _squared(near_x - end.x[border], near_y - end.y[border]) < 1e-18:
            east, north = ahead.x[border] - here.x[border], ahead.y[border] - here.y[border]
            size = math.sqrt(_squared(east, north)) + 1e-30
            along_x, along_y = along_x + east / size, along_y + north / size
    to_the_left = along_x * (y - near_y) - along_y * (x - near_x)
    return to_the_left > 0 if border == LEFT else to_the_left < 0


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
def _squared(x: float, y: float) -> float:
    return x * x + y * y
