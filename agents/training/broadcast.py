"""The trainer's side of being watched: pace, film and progress. None of it alters the result."""

import threading
import time

import numpy as np

from agents.deep.policy import Policy
from agents.processes.worker import Channel
from agents.training.messages import (
    CLIP_STEPS,
    FILMED_CARS,
    FRAME_FIELDS,
    LIVE_PACE,
    Driving,
    Follow,
    Frame,
    Pace,
    Sight,
    WhoDrives,
)
from sim.race.fleet import Fleet
from sim.race.rules import STEP_SECONDS
from tracks.track import Floats


class StoppedError(Exception):
    """The watcher has hung up."""


class Broadcast:
    def __init__(self, channel: Channel, pace: float, film: bool) -> None:
        self._channel, self._pace, self._film = channel, pace, film
        self._hung_up = False
        self._changed = threading.Event()
        self._step = self._clip_ends = self._followed = 0
        self._due = self._next_clip = 0.0
        self.paused_seconds = 0.0
        self.driving: Driving | None = None

    def listen(self) -> None:
        self._channel.listen(self._obey, self._hang_up)

    def raise_if_stopped(self) -> None:
        if self._hung_up:
            raise StoppedError

    def after_step(self, fleet: Fleet, rewards: Floats, policy: Policy) -> None:
        self._step += 1
        now = time.perf_counter()
        if self._film:
            if now >= self._next_clip:
                self._clip_ends = self._step + CLIP_STEPS
                self._next_clip = now + CLIP_STEPS * STEP_SECONDS / LIVE_PACE
            if self._pace <= LIVE_PACE or self._step < self._clip_ends:
                self._channel.send(self._frame(fleet, rewards, policy))
        if pace := self._pace:
            # Time lost to an update is made up, but no more than a moment of it.
            self._due = max(self._due, now - 0.25) + STEP_SECONDS / pace
            if self._due > now:
                time.sleep(self._due - now)
        while not self._pace and not self._hung_up:
            paused = time.perf_counter()
            self._changed.wait()
            self._changed.clear()
            self._due = time.perf_counter()
            self.paused_seconds += self._due - paused
        self.raise_if_stopped()

    def _frame(self, fleet: Fleet, rewards: Floats, policy: Policy) -> Frame:
        tracks = len(fleet.routes) // 2
        filmed = slice(0, FILMED_CARS * tracks, tracks)
        cars = fleet.cars[filmed]
        columns = [*(cars[field] for field in FRAME_FIELDS), rewards[filmed]]
        seen, objects, followed = (
            fleet.observations.at(filmed),
            fleet.objects[filmed],
            self._followed,
        )
        saliency = policy.saliency(seen.at([followed]))
        return Frame(
            self._step,
            np.array(columns).T,
            seen.readings,
            fleet.scans[filmed],
            np.stack([objects[field] for field in ("x", "y", "yaw")], axis=-1),
            None if saliency is None else Sight(followed, seen.images[followed], saliency),
        )

    def _obey(self, order: object) -> None:
        match order:
            case Pace(times):
                self._pace, self._due = times, time.perf_counter()
            case Follow(car):
                self._followed = car
            case WhoDrives() if self.driving:
                self._channel.send(self.driving)
        self._next_clip = 0.0
        self._changed.set()

    def _hang_up(self) -> None:
        self._hung_up = True
        self._changed.set()
