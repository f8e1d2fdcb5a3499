"""Boxes and bots: where they stand, how they drive, and whether a car has hit one.

Each car of a fleet has objects of its own, since each is in an episode of its own.
"""

import math

from sim.dice import uniform
from sim.jit import Record, Records, inlined, kernel
from sim.race.cars import LENGTH, NOSE, WIDTH
from sim.race.geometry import lane_point, stand
from sim.race.rules import Status, Traffic
from sim.race.sensors import CAMERA_AHEAD, CAMERA_HALF_WIDTH
from tracks.track import Floats

BOX_FOOTPRINT = (0.5, 0.4)
"""What a car may not touch, along the road and across it. The box itself is shorter."""
NEARBY = 1.0
"""A car set down within this many metres of an object keeps out of its lane."""
CHORD = 0.1
OUTLINE = ((1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1))


@kernel
def update_traffic(
    cars: Records,
    objects: Records,
    outlines: Floats,
    traffic: Traffic,
    routes: Records,
    sections: Records,
) -> None:
    """Bring each car's row of `objects`, and their footprints in `outlines`, up to its time."""
    for index in range(len(cars)):
        car, things = cars[index], objects[index]
        if not car.is_unseen:
            continue
        route = routes[car.route]
        if car.steps == 0:
            _set_out(car, things, traffic, route)
        elif traffic.are_bots:
            _drive_bots(car, things, traffic)
        if car.steps == 0 or traffic.are_bots:
            for number in range(len(things)):
                _pose(things[number], outlines[index, number], traffic, route, sections)
        if car.steps == 0 or car.step_seconds == 0:  # it has just been set down
            _keep_clear(car, things, traffic, route, sections)
        _meet(car, things, traffic, route)


@kernel
def _set_out(car: Record, things: Records, traffic: Traffic, route: Record) -> None:
    count = len(things)
    gap = traffic.gap_metres + traffic.gap_laps * route.length
    last = route.length - 1.0
    for number in range(count):
        thing = things[number]
        if len(traffic.places):
            thing.station = traffic.places[number, 0] * route.length
            thing.side = traffic.places[number, 1] * route.inner_side
        else:
            thing.station = gap + (last - gap) * number / max(count - 1, 1)
            thing.side = route.inner_side * (1 - 2 * (number % 2))
        thing.changes_lane_at = uniform(car)  # for now, its turn to be moved
    if traffic.randomized and not len(traffic.places):
        for _ in range(count):
            number = 0
            for other in range(count):
                if things[other].changes_lane_at < things[number].changes_lane_at:
                    number = other
            thing = things[number]
            low = gap + (things[number - 1].station if number else 0.0)
            high = things[number + 1].station - gap if number < count - 1 else last
            if low < high:
                thing.station = low + (high - low) * uniform(car)
            thing.side, thing.changes_lane_at = (1.0 if uniform(car) < 0.5 else -1.0), math.inf
    for number in range(count):
        _plan_lane_change(car, things[number], traffic)
    car.bots_held = 0.0


@kernel
def _plan_lane_change(car: Record, bot: Record, traffic: Traffic) -> None:
    spread = traffic.most_lane_seconds - traffic.least_lane_seconds
    metres = traffic.speed * (traffic.least_lane_seconds + spread * uniform(car))
    bot.changes_lane_at = bot.station + metres if traffic.changes_lane else math.inf


@kernel
def _drive_bots(car: Record, bots: Records, traffic: Traffic) -> None:
    waited = min(car.bots_held, car.step_seconds)
    car.bots_held -= waited
    for number in range(len(bots)):
        bot = bots[number]
        bot.station += traffic.speed * (car.step_seconds - waited)
        if bot.station >= bot.changes_lane_at + traffic.lane_change_metres:
            bot.side = -bot.side
            _plan_lane_change(car, bot, traffic)


@kernel
def _pose(
    thing: Record, outline: Floats, traffic: Traffic, route: Record, sections: Records
) -> None:
    station = thing.station % route.length
    behind, ahead = _side(thing, traffic, -CHORD), _side(thing, traffic, CHORD)
    _, tail_x, tail_y, _ = lane_point(route, sections, station - CHORD, behind)
    _, head_x, head_y, _ = lane_point(route, sections, station + CHORD, ahead)
    side = _side(thing, traffic, 0.0)
    _, thing.x, thing.y, thing.distance_from_center = lane_point(route, sections, station, side)
    thing.yaw, thing.is_left_of_center = math.atan2(head_y - tail_y, head_x - tail_x), side > 0
    length, width = _footprint(traffic)
    cos, sin = math.cos(thing.yaw), math.sin(thing.yaw)
    for corner, (along, across) in enumerate(OUTLINE):
        outline[corner, 0] = thing.x + (along * length * cos - across * width * sin) / 2
        outline[corner, 1] = thing.y + (along * length * sin + across * width * cos) / 2


@kernel
def _keep_clear(
    car: Record, things: Records, traffic: Traffic, route: Record, sections: Records
) -> None:
    """A start takes the free lane. After a failure, so does a reset, from behind the object."""
    is_reset = car.status >= Status.OFF_TRACK.value
    station, least, side = car.station - NOSE, NEARBY, 0.0
    if car.steps == 0:
        station = car.start_station
    for number in range(len(things)):
        lead = _lead(things[number].station, station, route)
        if abs(lead) < abs(least):
            least, side = lead, -1.0 if things[number].is_left_of_center else 1.0
    will_be_gone = traffic.speed * car.penalty_left > 2 * LENGTH
    if side and not will_be_gone:
        stand(car, route, sections, station + is_reset * (least - traffic.reset_behind), side)


@kernel
def _meet(car: Record, things: Records, traffic: Traffic, route: Record) -> None:
    cos, sin = math.cos(car.yaw), math.sin(car.yaw)
    length, width = _footprint(traffic)
    least, most = math.inf, -math.inf
    car.is_crashed = False
    for number in range(len(things)):
        thing = things[number]
        metres = (thing.station - car.projection_distance) % route.length
        if metres < least:
            least, car.object_ahead = metres, number
        if metres > most:
            most, car.object_behind = metres, number
        if _touches(car, cos, sin, thing, length, width):
            if not traffic.are_bots or _lead(thing.station + NOSE, car.station, route) > 0:
                car.is_crashed = True
            elif car.bots_held == 0 and car.penalty_left == 0:
                car.bots_held = traffic.bot_penalty

    east = things[car.object_ahead].x - car.centre_x
    north = things[car.object_ahead].y - car.centre_y
    ahead, left = east * cos + north * sin - CAMERA_AHEAD, north * cos - east * sin
    car.object_in_camera = ahead > 0 and abs(left) - width / 2 < ahead * CAMERA_HALF_WIDTH


@inlined
def _touches(
    car: Record, cos: float, sin: float, thing: Record, length: float, width: float
) -> bool:
    """Whether a corner of the car lies in the object's footprint."""
    east, north = car.centre_x - thing.x, car.centre_y - thing.y
    if east * east + north * north > 0.3:
        return False
    its_cos, its_sin = math.cos(thing.yaw), math.sin(thing.yaw)
    for along, across in OUTLINE:
        x = east + (along * LENGTH * cos - across * WIDTH * sin) / 2
        y = north + (along * LENGTH * sin + across * WIDTH * cos) / 2
        ahead, left = x * its_cos + y * its_sin, y * its_cos - x * its_sin
        if abs(ahead) <= length / 2 and abs(left) <= width / 2:
            return True
    return False


@inlined
def _footprint(traffic: Traffic) -> tuple[float, float]:
    return (LENGTH, WIDTH) if traffic.are_car_sized else BOX_FOOTPRINT


@inlined
def _side(thing: Record, traffic: Traffic, ahead: float) -> float:
    share = (thing.station + ahead - thing.changes_lane_at) / traffic.lane_change_metres
    return float(thing.side * math.cos(math.pi * min(max(share, 0.0), 1.0)))


@inlined
def _lead(station: float, other: float, route: Record) -> float:
    """How far `station` is ahead of `other`, the short way round."""
    return float((station - other + route.length / 2) % route.length - route.length / 2)
