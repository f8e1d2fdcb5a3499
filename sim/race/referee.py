"""Episodes by DeepRacer's rules: starts, endings, laps, resets and penalties."""

from sim.dice import uniform
from sim.jit import Record, Records, kernel
from sim.race.cars import Car
from sim.race.geometry import measure, place
from sim.race.motion import move
from sim.race.rays import sense
from sim.race.routes import CENTRE, LEFT, RIGHT
from sim.race.rules import (
    IMMOBILE_METRES,
    MAX_STEPS,
    REVERSING_STEPS,
    STEP_SECONDS,
    Rules,
    Status,
)
from sim.race.sensors import Observations
from tracks.track import Floats


@kernel
def start_episodes(
    cars: Records,
    observations: Observations,
    episode: int,
    model: Car,
    rules: Rules,
    routes: Records,
    sections: Records,
    walls: Floats,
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
        car.status, car.done = Status.PREPARE.value, False
        _stand(car, route, sections, car.start_station, CENTRE)
        sense(car, model, route, sections, walls, observations[index])
        episode += 1
    return episode


@kernel
def step_cars(
    cars: Records,
    reports: Records,
    observations: Observations,
    commands: Floats,
    model: Car,
    rules: Rules,
    routes: Records,
    sections: Records,
    walls: Floats,
) -> None:
    """Judge each car where it stands, report that beside its new command, then move it."""
    for index in range(len(cars)):
        car = cars[index]
        if car.done:
            reports[index].status, reports[index].done = Status.PARK.value, False
            continue
        route = routes[car.route]
        late_steering, late_speed = car.steering_angle, car.speed  # commands act one step late
        car.steering_angle, car.speed = commands[index, 0], commands[index, 1]
        car.steps += 1
        _judge(car, route, rules)
        reports[index] = car
        if car.done:
            continue

        seconds = STEP_SECONDS + rules.jitter * (2 * uniform(car) - 1)
        if car.status == Status.PAUSE.value:
            seconds = min(seconds, car.penalty_left)
            car.penalty_left -= seconds
            car.steering_angle = car.speed = 0.0
        elif car.status >= Status.OFF_TRACK.value:
            seconds = 0.0
            car.resets += 1
            if car.status != Status.IMMOBILIZED.value:
                car.penalty_left = rules.off_track_penalty
            lane = LEFT if car.is_left_of_center else RIGHT
            _stand(car, route, sections, car.previous_station, lane)
        elif car.status == Status.LAP_COMPLETE.value and not route.per_lap:
            seconds = 0.0
            _stand(car, route, sections, 0.0, CENTRE)
        elif car.status != Status.PREPARE.value:
            move(car, model, late_steering, late_speed, seconds)
            car.previous_station = car.station
            measure(car, route, sections)
        car.step_seconds = seconds
        car.race_time += seconds
        car.sim_time += seconds
        sense(car, model, route, sections, walls, observations[index])


@kernel
def _judge(car: Record, route: Record, rules: Rules) -> None:
    lap_start = car.start_station + (car.laps * route.length if route.per_lap else 0.0)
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
        car.lap_started = crossed if route.per_lap else car.race_time
        car.laps += 1
        car.done = car.laps >= rules.laps
    elif car.steps >= MAX_STEPS:
        car.status, car.done = Status.TIME_UP.value, True
    elif car.is_offtrack:
        car.status = Status.OFF_TRACK.value
    elif car.reversing_steps >= REVERSING_STEPS:
        car.status = Status.REVERSED.value
    elif car.immobile_steps >= rules.immobile_steps:
        car.status = Status.IMMOBILIZED.value
    if car.status >= Status.OFF_TRACK.value and car.resets >= rules.resets:
        car.done = True


@kernel
def _stand(car: Record, route: Record, sections: Records, station: float, lane: int) -> None:
    place(car, route, sections, station, lane)
    measure(car, route, sections)
    car.previous_station = car.station
    car.reversing_steps = car.immobile_steps = 0
