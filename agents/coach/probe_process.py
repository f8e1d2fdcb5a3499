"""The worker behind the probe."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from agents.coach.drivers import Drive, Drivers
from agents.coach.probe import Answered, Question
from agents.coach.verdict import CRAWLING, LEAVING, Earnings, HeatMap, Pose, Ranking, judge
from agents.garage.embedded_line import fitted
from agents.processes import guard
from agents.processes.news import Preparing
from agents.processes.worker import Channel
from agents.returns import returns_of
from agents.rewards.line_block import Origin, origin_of
from sim.race.fleet import Fleet
from sim.race.reward import RewardHost
from sim.race.rules import STEP_SECONDS
from sim.race.warm_up import warm_up
from sim.usercode.faults import REWARD_FILE
from tracks.errors import InputError
from tracks.track import Floats

SIDES = np.linspace(-1.2, 1.2, 13)
MAX_HEAT_STEPS = 1200
"""On a longer lap, the heat map's car covers more ground in a step than its speed says."""
LARGEST = 1e290
"""Larger rewards are scaled down, so that their sums stay finite."""


def serve(channel: Channel) -> None:
    warm_up(lambda stage, share: channel.send(Preparing(stage, share)))
    guard.capture_output()
    prober = _Prober(channel)
    with suppress(EOFError):
        while question := channel.receive():
            try:
                prober.answer(question)
            except InputError as error:
                channel.send(error)
            channel.send(Answered())


class _Prober:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._setting: object = None

    def answer(self, question: Question) -> None:
        model, track, car, pose, wants_ranking = question
        model = fitted(model, [track], car, model.settings)
        self._sources, rules = model.sources, model.settings.rules()
        if wants_ranking:
            recipe = origin_of(model.sources[REWARD_FILE]) or Origin.model_validate({})
            setting = track.centre.tobytes(), car, rules, recipe, model.actions
            if setting != self._setting:
                self._drivers = Drivers(track, car, rules, model.space, recipe)
                self._setting = setting
            with self._hosting(self._drivers.fleet) as host:
                self._channel.send(_ranking(self._drivers.drive(host), model.gamma))
        if pose:
            rules = rules._replace(start_offset=0.0, start_advance=0.0, alternate_direction=False)
            fleet = Fleet([track], car, rules, len(SIDES))
            fleet.objects[:] = fleet.objects[0]  # one layout for the whole picture
            with self._hosting(fleet) as host:
                self._channel.send(_heat_map(fleet, host, pose))

    @contextmanager
    def _hosting(self, fleet: Fleet) -> Iterator[RewardHost]:
        host = RewardHost(self._sources, fleet, seed=0, watched=len(fleet))
        with guard.reporting(host, self._channel):
            host.load()
            yield host


def _unit_for(rewards: Floats) -> float:
    return max(float(np.abs(rewards).max()) / LARGEST, 1.0)


def _ranking(drives: dict[str, list[Drive]], gamma: float) -> Ranking:
    paid = np.concatenate([drive.rewards for own in drives.values() for drive in own])
    unit = _unit_for(paid)
    earnings = {}
    for name, own in drives.items():
        # Each crawl is on another line, and the better paid stands for crawling.
        ways = [[drive] for drive in own] if name == CRAWLING else [own]
        each = (_earnings(name, way, gamma, unit) for way in ways)
        earnings[name] = max(each, key=lambda earned: earned.discounted_return)
    outlook, verdict = judge(earnings, 1 - np.unique_counts(paid).counts.max() / len(paid))
    ranked = sorted(earnings.values(), key=lambda earned: -earned.discounted_return)
    return Ranking(ranked, gamma, outlook, verdict)


def _earnings(name: str, drives: Sequence[Drive], gamma: float, unit: float) -> Earnings:
    # A slip of the script is not the way of driving that it stands for.
    clean = [drive for drive in drives if drive.progress >= 100 or drive.is_cut_short]
    drives = drives if name == LEAVING else clean or drives
    returns, totals = [], []
    components: Counter[str] = Counter()
    for drive in drives:
        rewards = drive.rewards / unit
        # A lap that was too long to finish is taken to go on as it began.
        left = len(rewards) * (100 / max(drive.progress, 1) - 1) * drive.is_cut_short
        whole = np.r_[rewards, np.full(int(left), rewards.mean())]
        returns.append(returns_of(whole, gamma))
        totals.append(whole.sum())
        components.update(drive.components)
    steps = sum(len(drive.rewards) for drive in drives)
    laps = [drive.seconds for drive in drives if drive.progress >= 100]
    return Earnings(
        name,
        float(np.concatenate(returns).mean()),
        float(np.mean(totals)),
        float(np.sum(totals) / sum(map(len, returns))),
        float(np.mean(laps)) if laps else None,
        bool(clean),
        {part: total / steps for part, total in components.items()},
    )


def _heat_map(fleet: Fleet, host: RewardHost, pose: Pose) -> HeatMap:
    """Each car slides along its own lane, so a reward that remembers sees an ordinary episode."""
    is_reversed, reports = fleet.rules.reverse_direction, fleet.reports
    route = fleet.routes[is_reversed]
    stride = max(pose.speed * STEP_SECONDS, route.length / MAX_HEAT_STEPS)
    stations = np.arange(min(stride, route.length / 2), route.length, stride)
    along = route.sample(route.centre, stations + 0.1) - route.sample(route.centre, stations - 0.1)
    headings = np.degrees(np.arctan2(along[:, 1], along[:, 0])) + pose.heading
    noses = route.across(stations[:, None], SIDES)
    rewards = []
    for step, (station, heading, nose) in enumerate(zip(stations, headings, noses, strict=True), 2):
        fleet.cars["steps"] = step
        fleet.place(np.column_stack([nose, np.tile([heading, station], (len(fleet), 1))]))
        reports["progress"], reports["sim_time"] = 100 * station / route.length, step * STEP_SECONDS
        reports["speed"], reports["steering_angle"] = pose.speed, pose.steering
        rewards.append(host.rewards())
    table = np.array(rewards).T
    return HeatMap(pose, is_reversed, stations, SIDES, table / _unit_for(table))
