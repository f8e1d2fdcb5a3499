"""The worker behind `check`: call a reward through whole laps, and through crashes."""

import numpy as np

from agents.coach.designer import impossible_corners
from agents.garage.check import Verdict
from agents.garage.model import METADATA_FILE, Model
from agents.processes import guard
from agents.processes.news import Preparing, Printed
from agents.processes.worker import Channel
from sim.race.cars import CARS
from sim.race.fleet import Fleet
from sim.race.pilot import follow_centre_line
from sim.race.reward import RewardHost
from sim.race.rules import STEPS_PER_SECOND
from sim.race.warm_up import warm_up
from sim.usercode.faults import Fault
from tracks.track import Track

CAREFUL_CARS, WILD_CARS = 4, 4
CAREFUL_SPEED = 1.0
MAX_TRIAL_STEPS = 3000
DEEPRACER_MAX_REWARD = 1e5


def serve(channel: Channel, model: Model, track: Track) -> None:
    rules, car = model.settings.rules(), CARS[model.car]
    warm_up(lambda stage, share: channel.send(Preparing(stage, share)), rules=rules)
    fleet = Fleet([track], car, rules, CAREFUL_CARS + WILD_CARS)
    host, output = RewardHost(model.sources, fleet, seed=0), guard.capture_output()
    try:
        with guard.reporting(host, channel):
            host.load()
            verdict = _drive(fleet, host, model)
    finally:
        channel.send(Printed(output.take_lines()))
    corners = impossible_corners(track, car, model.space.table, model.settings.directions)
    verdict.warnings += [Fault(sentence, METADATA_FILE) for sentence in corners]
    channel.send(verdict)


def _drive(fleet: Fleet, host: RewardHost, model: Model) -> Verdict:
    space, rng = model.space, np.random.default_rng(0)
    lap_steps = int(fleet.routes[0].length / CAREFUL_SPEED * STEPS_PER_SECOND)
    lowest, highest = np.inf, -np.inf
    for _ in range(min(lap_steps + 100, MAX_TRIAL_STEPS)):
        # The wheels get the pilot's own command, so that any action space sees a finished lap,
        # and the reward is told the nearest action, since some look their actions up by value.
        commands = follow_centre_line(fleet, CAREFUL_SPEED)
        commands[CAREFUL_CARS:] = rng.choice(space.table, WILD_CARS)
        fleet.cars["is_crashed"][: CAREFUL_CARS // 2] = False  # the pilot dodges nothing
        fleet.step(commands)
        fleet.reports["steering_angle"], fleet.reports["speed"] = space.nearest_commands(commands).T
        rewards = host.rewards()[fleet.reports["steps"] > 1]
        lowest, highest = rewards.min(initial=lowest), rewards.max(initial=highest)
        fleet.restart()

    verdict, extreme = Verdict(), max(lowest, highest, key=abs)
    if abs(extreme) > DEEPRACER_MAX_REWARD:
        cause = f"returned {extreme:g}. DeepRacer aborts beyond ±100,000: scale the reward down."
        verdict.warnings.append(Fault(cause))
    if lowest == highest:
        verdict.warnings.append(Fault(f"returned {lowest:g} on every step, whatever the car did."))
    return verdict
