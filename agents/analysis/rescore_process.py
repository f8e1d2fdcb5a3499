"""The worker behind re-scoring."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from agents.analysis.recall import fleet_for, recall
from agents.analysis.rescore import Rescored
from agents.processes import guard
from agents.processes.news import Preparing
from agents.processes.worker import Channel
from sim.race.reward import MAX_COMPONENTS, RewardHost
from sim.race.rules import Status
from sim.race.warm_up import warm_up
from sim.usercode.source import Sources
from tracks.track import Floats, Track

CARS = 64


def serve(
    channel: Channel, sources: Sources, track: Track, table: Floats, firsts: NDArray[np.intp]
) -> None:
    """`firsts` holds the row at which each episode begins, and then the count of rows."""
    warm_up(lambda stage, share: channel.send(Preparing(stage, share)))
    # Each car takes a run of whole episodes, in order, since a reward may remember.
    cuts = np.unique(firsts[np.searchsorted(firsts, np.linspace(0, len(table), CARS + 1))])
    fleet = fleet_for(track, len(cuts) - 1)
    host = RewardHost(sources, fleet, seed=0, watched=len(fleet))
    guard.capture_output()
    rewards, longest = np.zeros(len(table)), int(np.diff(cuts).max())
    components: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(len(table)))
    with guard.reporting(host, channel):
        host.load()
        for time in range(longest):
            rows = cuts[:-1] + time
            is_driving = rows < cuts[1:]
            recall(fleet, table.take(rows, axis=0, mode="clip"))
            fleet.reports["status"][~is_driving] = Status.PARK
            rewards[rows[is_driving]] = host.rewards()[is_driving]
            for car, named in host.components.items():
                for name, value in named.items():
                    if name in components or len(components) < MAX_COMPONENTS:
                        components[name][rows[car]] = value
            if time % 256 == 0:
                channel.send(Preparing("Re-scoring", time / longest))
    channel.send(Rescored(rewards.clip(-1e290, 1e290), dict(components)))
