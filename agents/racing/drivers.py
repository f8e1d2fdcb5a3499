"""Each entrant's car, and how it is driven."""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from agents.deep.policy import Policy
from agents.racing.assists import Assistant
from agents.racing.messages import Order
from agents.racing.plan import Assist, Bot, Learner, RacePlan
from sim.jit import Records
from sim.race.cars import LENGTH, WIDTH, Car
from sim.race.fleet import RAYS, Fleet
from sim.race.geometry import measure, stand
from sim.race.limits import command_for, limits_of
from sim.race.line_pilot import LinePilot
from sim.race.recording import MOMENT, OF_THE_CAR, Moments
from sim.race.rules import MAX_STEPS, Rules, Status
from sim.race.sensors import Sensors
from tracks.band import as_rows
from tracks.racing_line import RacingLine, Recipe, racing_line
from tracks.track import Floats, Track, cross

LINE_WIDTH = 0.5
"""The share of the road that bots and the assists use."""
PASSING_ROOM = 1.6 * WIDTH


@lru_cache(maxsize=2)
def line_for(route: Track, car: Car) -> RacingLine:
    return racing_line(route, limits_of(car), Recipe.model_validate({"width": LINE_WIDTH}))


class Driver(ABC):
    """Each has a fleet of one, since their sensors differ."""

    def __init__(self, plan: RacePlan, sensors: Sensors = RAYS, may_park: bool = False) -> None:
        rules = Rules(
            laps=MAX_STEPS if plan.track.closed else 1,  # it rolls on after the flag
            resets=MAX_STEPS,
            reverse_direction=plan.is_reversed,
            jitter=0.0,  # the race jitters all cars' steps alike
            traffic=plan.traffic
            if plan.traffic.objects
            else Rules().traffic._replace(are_car_sized=True),
        )
        handling = plan.car
        if may_park:
            handling, rules = (
                handling._replace(min_speed=0.0),
                rules._replace(immobile_steps=MAX_STEPS),
            )
        self.plan, self.fleet = plan, Fleet([plan.track], handling, rules, 1, sensors=sensors)
        self.car = self.fleet.cars[0]
        self.assists, self.is_solid = Assist(0), False

    def line_up(self, station: float, side: float) -> None:
        fleet = self.fleet
        fleet.reset(self.plan.seed)
        if side:
            stand(
                self.car, fleet.roads.routes[self.car["route"]], fleet.roads.sections, station, side
            )
            self.car["is_unseen"] = True
        self._reached, self._mishap = station, Status.PREPARE
        self.assists, self.is_solid = Assist(0), self.plan.collisions

    def was_pushed(self) -> None:
        roads = self.fleet.roads
        measure(self.car, roads.routes[self.car["route"]], roads.sections)

    @abstractmethod
    def command(self, rivals: Records, order: Order | None) -> Floats:
        """A row of steering and speed. `rivals` are the cars that it could hit."""

    def drive_until(self, time: float, command: Floats) -> None:
        """A reset takes no time and a penalty may end early, so this can take several steps."""
        fleet, car = self.fleet, self.car
        while (seconds := time - car["race_time"]) > 1e-9 and not car["done"]:
            resets, fleet.rules = car["resets"], fleet.rules._replace(step_seconds=seconds)
            fleet.drive(command)
            if car["resets"] > resets:
                self._mishap, self.is_solid = Status(car["status"]), False

    def moment(self, time: float) -> Moments:
        self._reached = max(self._reached, self.car["station"])
        state = self.car[list(OF_THE_CAR)].item()
        return np.array(
            (*state, time, self._reached, self._mishap, self.assists, self.is_solid), MOMENT
        )


class PlayerDriver(Driver):
    def __init__(self, plan: RacePlan) -> None:
        super().__init__(plan, may_park=True)
        self._assistant = Assistant(self.fleet, line_for(plan.route, plan.car))

    def command(self, rivals: Records, order: Order | None) -> Floats:
        if order is None or self.car["laps"] >= self.plan.laps:
            return np.array([self._assistant.autopilot()])
        self.assists = order.assists
        return np.array([self._assistant.helped(*order)])


class ModelDriver(Driver):
    def __init__(self, plan: RacePlan, learner: Learner) -> None:
        super().__init__(plan, learner.architecture.sensors)
        self._policy, self._space = Policy(learner.weights, learner.architecture), learner.space

    def command(self, rivals: Records, order: Order | None) -> Floats:
        self.fleet.look(rivals)
        return self._space.commands(self._policy.best(self.fleet.observations))


class _Neighbour(NamedTuple):
    ahead: float
    leftward: float
    """Of the centre line."""
    velocity: float


class BotDriver(Driver):
    """It pulls out to pass a slower car, and lifts rather than run into one."""

    def __init__(self, plan: RacePlan, bot: Bot) -> None:
        super().__init__(plan)
        line, route, self._pace = line_for(plan.route, plan.car), plan.route, bot.pace
        self._pilot, self._line = LinePilot(self.fleet, [line]), line
        here, ahead = (route.sample(route.centre, line.stations + d) for d in (-0.05, 0.05))
        offsets = as_rows(line.points) - here
        self._line_leftward = cross(ahead - here, offsets) / 0.1

    def line_up(self, station: float, side: float) -> None:
        super().line_up(station, side)
        self._aside = 0.0

    def command(self, rivals: Records, order: Order | None) -> Floats:
        car, wanted = self.car, 0.0
        own, other = _leftward(car), self._in_the_way(rivals)
        if other:
            room = car["track_width"] / 2 - WIDTH / 2
            sides = [other.leftward + side * PASSING_ROOM for side in (1, -1)]
            gap = min(sides, key=lambda place: (abs(place) > room, abs(place - own)))
            on_line = self._line.abreast(self._line_leftward, car["station"] + 0.5)
            wanted = min(max(gap, -room), room) - float(on_line)
        self._aside += 0.3 * (wanted - self._aside)
        pace = min(self._pace, 1 - 0.5 * abs(self._aside))
        command = self._pilot.commands(pace, self._aside)
        if other and other.ahead > 0 and abs(other.leftward - own) < 1.1 * WIDTH:
            trailing = max(other.velocity + 2 * (other.ahead - 1.5 * LENGTH), 0.4)
            command[0, 1] = min(command[0, 1], command_for(self.plan.car, np.array(trailing)))
        return command

    def _in_the_way(self, rivals: Records) -> _Neighbour | None:
        gaps = self.plan.route.metres_between(self.car["station"], rivals["station"])
        near = [
            _Neighbour(gap, _leftward(rival), rival["velocity"])
            for gap, rival in zip(gaps.tolist(), rivals, strict=True)
            if -1.3 * LENGTH < gap < 0.7 + max(self.car["velocity"] - rival["velocity"], 0)
        ]
        return min(near, key=lambda neighbour: abs(neighbour.ahead), default=None)


def _leftward(car: Records) -> float:
    return float(car["distance_from_center"] * (1 if car["is_left_of_center"] else -1))
