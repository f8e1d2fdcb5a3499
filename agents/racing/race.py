"""Up to eight cars on one road and one clock, with the car and the referee of training."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from agents.racing.checkpoints import learner_for
from agents.racing.drivers import BotDriver, Driver, ModelDriver, PlayerDriver
from agents.racing.ghost import BestLaps, ghost_moment
from agents.racing.messages import Order, Stepped
from agents.racing.plan import Bot, Entrant, Generalist, Ghost, Learner, RacePlan
from sim.jit import Records
from sim.race.contact import collide, overlap
from sim.race.recording import Recording
from sim.race.rules import STEP_SECONDS, Rules
from sim.race.state import CAR_STATE

GRID_METRES = 0.28
"""From each slot back to the next, which is in the other lane."""
NEAR_METRES = 1.0
GRACE_SHARE, GRACE_SECONDS = 1.0, 30.0
"""After the winner, the others have the greater of these to finish in."""
CRAWLING_SPEED = 0.2
"""If nobody finishes, the race ends when a car this slow would have."""


class Race:
    """Call `start`, then `step` until `is_over`. Starting again costs next to nothing."""

    def __init__(self, plan: RacePlan) -> None:
        self._entered = plan
        self._drivers = [_driver(plan, who) for who in plan.entrants if not isinstance(who, Ghost)]
        # Its objects are the ones on show.
        self._lead = next(
            (d for d in self._drivers if isinstance(d, PlayerDriver)), self._drivers[0]
        )

    def start(self, best: BestLaps | None = None) -> None:
        entrants = [who for who in self._entered.entrants if best or not isinstance(who, Ghost)]
        plan = self.plan = replace(self._entered, entrants=entrants)
        self._best, self._time, self._rng = best, 0.0, np.random.default_rng(plan.seed)
        for slot, driver in enumerate(self._drivers):
            on_grid = plan.collisions and len(self._drivers) > 1
            driver.line_up(-GRID_METRES * slot * on_grid, (1.0 - 2 * (slot % 2)) * on_grid)
        self.recording = Recording(plan.route, plan.laps, *self._snapshot())

    @property
    def is_over(self) -> bool:
        totals = [self.recording.total(car) for car in range(len(self.plan.entrants))]
        if winner := min(filter(None, totals), default=None):
            return all(totals) or self._time > winner + max(GRACE_SHARE * winner, GRACE_SECONDS)
        metres = self.plan.laps * self.plan.track.length
        return self._time > metres / CRAWLING_SPEED or all(d.car["done"] for d in self._drivers)

    def step(self, order: Order | None = None) -> tuple[Stepped, list[int]]:
        """Also returns the cars that finished a lap."""
        seconds = STEP_SECONDS + Rules().jitter * self._rng.uniform(-1, 1)
        self._time += seconds
        solid = [driver for driver in self._drivers if driver.is_solid]
        cars = _cars_of(solid)
        for driver in self._drivers:
            rivals = cars[[other is not driver for other in solid]] if solid else cars
            driver.drive_until(self._time, driver.command(rivals, order))
        if self.plan.collisions:
            self._settle_contacts(seconds)
        stepped = self._snapshot()
        return stepped, self.recording.add(*stepped)

    def _settle_contacts(self, seconds: float) -> None:
        """A car that has been put back on the road is a ghost until it is moving and clear."""
        for driver in self._drivers:
            car = driver.car
            if car["laps"] >= self.plan.laps:
                driver.is_solid = False
            elif not driver.is_solid and car["velocity"] > 0.5:
                driver.is_solid = not any(d.is_solid and overlap(car, d.car) for d in self._drivers)
        solid = [driver for driver in self._drivers if driver.is_solid]
        stations = np.array([driver.car["station"] for driver in solid])
        # By the road, so that a bridge keeps them apart
        is_near = np.abs(self.plan.route.metres_between(stations[:, None], stations)) < NEAR_METRES
        for (i, one), (j, other) in combinations(enumerate(solid), 2):
            if is_near[i, j] and collide(one.car, other.car, seconds):
                one.was_pushed()
                other.was_pushed()

    def _snapshot(self) -> Stepped:
        drivers, length = iter(self._drivers), self.plan.track.length
        moments = [
            ghost_moment(self._best, length, self._time)
            if self._best and isinstance(who, Ghost)
            else next(drivers).moment(self._time)
            for who in self.plan.entrants
        ]
        objects = self._lead.fleet.objects[0]
        return Stepped(np.array(moments), np.column_stack([objects[f] for f in ("x", "y", "yaw")]))


def _driver(plan: RacePlan, entrant: Entrant) -> Driver:
    if isinstance(entrant, Generalist):
        entrant = learner_for(entrant, plan.car_name)
    if isinstance(entrant, Learner):
        return ModelDriver(plan, entrant)
    return BotDriver(plan, entrant) if isinstance(entrant, Bot) else PlayerDriver(plan)


def _cars_of(drivers: Sequence[Driver]) -> Records:
    return np.frombuffer(b"".join(driver.fleet.cars.tobytes() for driver in drivers), CAR_STATE)
