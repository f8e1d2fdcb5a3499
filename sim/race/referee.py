"""Episodes by DeepRacer's rules: starts, endings, laps, resets and penalties."""

from sim.dice import uniform
from sim.jit import Record, Records, inlined, kernel
from sim.race.cars import Car
from sim.race.geometry import measure, stand
from sim.race.motion import move
from sim.race.rules import (
    IMMOBILE_METRES,
    MAX_STEPS,
    REVERSING_STEPS,
    Rules,
    Status,
)
from tracks.track import Floats

DIMMEST, BRIGHTEST = 0.5, 1.3


@kernel
def start_episodes(
    cars: Records, episode: int, rules: Rules, routes: Records, sections: Records
) -> int:
    """Give each finished car the next episode, from number `episode`. Returns the next unused."""
    tracks = len(routes) // 2
    for index in range(len(cars)):
        car = cars[index]
        if not car.done:
            continue
        if len(cars) < tracks and episode >= len(cars):
            car.track = episode % tracks
        flipped = rules.alternate_direction and episode % 2 == 1
        car.is_reversed = rules.reverse_direction != flipped
        car.route = 2 * car.track + car.is_reversed
        route = routes[car.route]
        share = (rules.start_offset + rules.start_advance * episode) % 1 if route.per_lap else 0.0
        car.episode, car.start_station = episode, share * route.length
        car.steps = car.race_time = car.lap_started = car.lap_time = car.penalty_left = 0.0
        car.laps = car.resets = 0
        car.light = DIMMEST + (BRIGHTEST - DIMMEST) * uniform(car) if rules.varied_light else 1.0
        car.status, car.done, car.is_unseen = Status.PREPARE.value, False, True
        stand(car, route, sections, car.start_station, 0.0)
        episode += 1
    return episode


@kernel
def step_cars(
    cars: Records,
    reports: Records,
    commands: Floats,
    model: Car,
    rules: Rules,
    routes: Records,
    sections: Records,
) -> None:
    """Judge each car where it stands, report that beside its new command, then move it."""
    for index in range(len(cars)):
        car = cars[index]
        if car.done:
            reports[index].status, reports[index].done = Status.PARK.value, False
            continue
        route = routes[car.route]
        steering_angle, speed = commands[index, 0], commands[index, 1]
        car.steps += 1
        _judge(car, route, rules)
        reports[index] = car
        reports[index].steering_angle, reports[index].speed = steering_angle, speed
        if car.done:
            continue

        seconds = rules.step_seconds + rules.jitter * (2 * uniform(car) - 1)
        if car.status == Status.PAUSE.value:
            seconds = min(seconds, car.penalty_left)
            car.penalty_left -= seconds
        elif car.status >= Status.OFF_TRACK.value:
            seconds = 0.0
            car.resets += 1
            if car.status == Status.CRASHED.value:
                car.penalty_left = rules.collision_penalty
            elif car.status != Status.IMMOBILIZED.value:
                car.penalty_left = rules.off_track_penalty
            side = 1.0 if car.is_left_of_center else -1.0
            stand(car, route, sections, car.previous_station, side)
        elif car.status == Status.LAP_COMPLETE.value and not _rolls_on(route, rules):
            seconds = 0.0
            stand(car, route, sections, _lap_start(car, route), 0.0)
        elif car.status != Status.PREPARE.value:
            move(car, model, steering_angle, speed, seconds)
            car.previous_station = car.station
            measure(car, route, sections)
        car.step_seconds = seconds
        car.race_time += seconds
        car.sim_time += seconds
        car.is_unseen = True


@inlined
def _judge(car: Record, route: Record, rules: Rules) -> None:
    lap_start = _lap_start(car, route)
    car.progress = min(100 * (car.station - lap_start) / route.length, 100.0)
    if car.steps == 1:
        return
    if car.penalty_left > 0:
        car.status = Status.PAUSE.value
        return
    gained = car.station - car.previous_station
    car.reversing_steps = car.reversing_steps + 1 if gained < 0 else 0
    car.immobile_steps = car.immobile_steps + 1 if car.moved <= IMMOBILE_METRES else 0

    car.status = Status.IN_PROGRESS.value
    if car.progress >= 100:
        car.status = Status.LAP_COMPLETE.value
        past_line = min((car.station - lap_start - route.length) / max(gained, 1e-9), 1.0)
        crossed = car.race_time - past_line * car.step_seconds
        car.lap_time = crossed - car.lap_started
        car.lap_started = crossed if _rolls_on(route, rules) else car.race_time
        car.laps += 1
        car.done = car.laps >= rules.laps
    elif car.steps >= MAX_STEPS:
        car.status, car.done = Status.TIME_UP.value, True
    elif car.is_crashed:
        car.status = Status.CRASHED.value
    elif car.is_offtrack:
        car.status = Status.OFF_TRACK.value
    elif car.reversing_steps >= REVERSING_STEPS:
        car.status = Status.REVERSED.value
    elif car.immobile_steps >= rules.immobile_steps:
        car.status = Status.IMMOBILIZED.value
    if car.status >= Status.OFF_TRACK.value and car.resets >= rules.resets:
        car.done = True


@inlined
def _lap_start(car: Record, route: Record) -> float:
    return float(car.start_station + (car.laps * route.length if route.per_lap else 0.0))


@inlined
def _rolls_on(route: Record, rules: Rules) -> bool:
    return bool(rules.rolling_laps and route.per_lap > 0)
