"""Play the trainer's frames back smoothly, as scenes to draw."""

import time
from collections import deque

import numpy as np

from agents.garage.messages import CLIP_STEPS, FRAME_FIELDS, LIVE_PACE, Frame
from sim.race.rules import STEPS_PER_SECOND, Traffic
from sim.race.sensors import Images, Readings, Sensors, ray_metres
from sim.render import palette
from sim.render.ray_view import ray_ends
from sim.render.scene import Scene, Sprite, between, lapping
from tracks.track import Floats

EPISODE = FRAME_FIELDS.index("episode")
TRAIL_STEPS = 7
EXIT_SECONDS, MAX_EXITS = 4.0, 120
SLACK_FRAMES = 6
"""Live frames come unevenly. With more than this many waiting, playback hurries."""


class Film:
    def __init__(self, sensors: Sensors, traffic: Traffic) -> None:
        self._sensors, self._traffic = sensors, traffic
        self.followed = 0
        self.ghost: Floats | None = None
        self._waiting: deque[Frame] = deque(maxlen=CLIP_STEPS + SLACK_FRAMES)
        self._shown: deque[Frame] = deque(maxlen=TRAIL_STEPS)
        self._exits: deque[tuple[float, float, float]] = deque(maxlen=MAX_EXITS)
        self._share = self._ghost_step = 0.0

    def add(self, frame: Frame) -> None:
        self._waiting.append(frame)

    def add_exits(self, places: Floats) -> None:
        self._exits.extend((x, y, time.monotonic()) for x, y in places.tolist())

    def skip_ahead(self) -> None:
        self._waiting.clear()

    def advance(self, seconds: float, pace: float) -> None:
        steps = seconds * min(pace, LIVE_PACE) * STEPS_PER_SECOND
        self._ghost_step += steps
        is_behind = pace <= LIVE_PACE and len(self._waiting) > SLACK_FRAMES
        self._share += steps * (1.5 if is_behind else 1) if self._shown else 1
        while self._share >= 1 and self._waiting:
            frame = self._waiting.popleft()
            if self._shown and frame.step != self._shown[-1].step + 1:
                self._shown.clear()  # a new clip
            self._shown.append(frame)
            self._share -= 1
        self._share = min(self._share, 1)

    @property
    def has_begun(self) -> bool:
        return bool(self._shown)

    def follow_next(self) -> None:
        if self._shown:
            self.followed = (self.followed + 1) % len(self._shown[-1].table)

    def telemetry(self) -> dict[str, float]:
        row = self._shown[-1].table[self.followed].tolist()
        return dict(zip((*FRAME_FIELDS, "reward"), row, strict=True))

    def rays(self) -> Floats:
        return ray_metres(
            self._shown[-1].readings[self.followed], self._sensors.sees_objects
        ).astype(float)

    def scan(self) -> Floats:
        return np.asarray(self._shown[-1].scans[self.followed], float)

    def sight(self) -> tuple[Images, Readings] | None:
        """None without a camera, or until the trainer has turned to a newly followed car."""
        sight = self._shown[-1].sight
        return (sight.image, sight.saliency) if sight and sight.car == self.followed else None

    def scene(self, most_cars: int) -> Scene:
        """The followed car, the ghost, and up to `most_cars` others."""
        tables = np.array([frame.table for frame in self._shown])
        same_episode = tables[:, :, EPISODE] == tables[-1, :, EPISODE]
        tables = np.where(same_episode[..., None], tables, tables[-1])
        poses = between(tables[-2:][0, :, :3], tables[-1, :, :3], self._share).tolist()

        def sprite(car: int, colour: palette.Colour) -> Sprite:
            x, y, yaw = poses[car]
            return Sprite(x, y, yaw, colour, tables[:-1, car, :2])

        others = [car for car in range(min(most_cars, len(poses))) if car != self.followed]
        cars = [sprite(car, palette.SWARM[car % len(palette.SWARM)]) for car in others]
        # Where objects differ from car to car, the ghost would be seen to drive through them.
        has_own_objects = self._traffic.randomized or self._traffic.are_bots
        if self.ghost is not None and len(self.ghost) > 1 and not has_own_objects:
            cars.append(lapping(self.ghost, self._ghost_step, palette.GHOST))
        cars.append(sprite(self.followed, palette.HERO))

        exits = np.array(self._exits).reshape(-1, 3)
        exits[:, 2] = 1 - (time.monotonic() - exits[:, 2]) / EXIT_SECONDS
        rays = None if self._sensors.eyes else ray_ends(cars[-1], self.rays())
        is_box = not self._traffic.are_car_sized
        objects = [
            Sprite(x, y, yaw, palette.BOX if is_box else palette.BOT, is_box=is_box)
            for x, y, yaw in self._shown[-1].objects[self.followed].tolist()
        ]
        return Scene(cars, exits[exits[:, 2] > 0], rays, objects, self.sight())
