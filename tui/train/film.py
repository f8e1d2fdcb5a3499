"""Play the trainer's frames back smoothly, as scenes to draw."""

import time
from collections import deque

import numpy as np

from agents.runs.run import Run
from agents.training.messages import CLIP_STEPS, FRAME_FIELDS, LIVE_PACE, Exits, Frame, NewBest
from sim.race.rules import STEPS_PER_SECOND
from sim.race.sensors import Images, Readings, ray_metres
from sim.render import palette
from sim.render.chase import Chase
from sim.render.lens import Lens
from sim.render.overview import Overview
from sim.render.ray_view import ray_ends
from sim.render.scene import Scene, Sprite, between, lapping, object_sprites
from tracks.track import Floats

EPISODE = FRAME_FIELDS.index("episode")
TRAIL_STEPS = 7
CARS_PER_METRE = 0.6
EXIT_SECONDS, MAX_EXITS = 4.0, 120
SLACK_FRAMES = 6
"""Live frames come unevenly. With more than this many waiting, playback hurries."""


def cameras_for(run: Run) -> tuple[type[Overview | Chase | Lens], ...]:
    return (Overview, Chase, Lens)[: 2 + bool(run.architecture.sensors.eyes)]


class Film:
    def __init__(self, run: Run) -> None:
        self._sensors, self._traffic = run.architecture.sensors, run.record.settings.traffic()
        self._most_cars = int(8 + run.tracks[0].length * CARS_PER_METRE)
        self.followed = 0
        self.ghost: Floats | None = None
        self._waiting: deque[Frame] = deque(maxlen=CLIP_STEPS + SLACK_FRAMES)
        self._shown: deque[Frame] = deque(maxlen=TRAIL_STEPS)
        self._exits: deque[tuple[float, float, float]] = deque(maxlen=MAX_EXITS)
        self._share = self._ghost_step = 0.0

    def receive(self, message: object) -> None:
        """Anything that the trainer says."""
        match message:
            case Frame():
                self._waiting.append(message)
            case Exits(places):
                self._exits.extend((x, y, time.monotonic()) for x, y in places.tolist())
            case NewBest(_, path):
                self.ghost = path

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

    def scene(self, seconds: float) -> Scene:
        """The followed car, the ghost, and as many others as suit the track."""
        tables = np.array([frame.table for frame in self._shown])
        same_episode = tables[:, :, EPISODE] == tables[-1, :, EPISODE]
        tables = np.where(same_episode[..., None], tables, tables[-1])
        poses = between(tables[-2:][0, :, :3], tables[-1, :, :3], self._share).tolist()

        def sprite(car: int, colour: palette.Colour) -> Sprite:
            x, y, yaw = poses[car]
            return Sprite(x, y, yaw, colour, tables[:-1, car, :2])

        others = [car for car in range(min(self._most_cars, len(poses))) if car != self.followed]
        cars = [sprite(car, palette.SWARM[car % len(palette.SWARM)]) for car in others]
        # Where objects differ from car to car, the ghost would be seen to drive through them.
        has_own_objects = self._traffic.randomized or self._traffic.are_bots
        if self.ghost is not None and len(self.ghost) > 1 and not has_own_objects:
            cars.append(lapping(self.ghost, self._ghost_step, palette.GHOST))
        cars.append(sprite(self.followed, palette.HERO))

        exits = np.array(self._exits).reshape(-1, 3)
        exits[:, 2] = 1 - (time.monotonic() - exits[:, 2]) / EXIT_SECONDS
        rays = None if self._sensors.eyes else ray_ends(cars[-1], self.rays())
        objects = object_sprites(self._shown[-1].objects[self.followed], self._traffic)
        return Scene(cars, exits[exits[:, 2] > 0], rays, objects, self.sight(), seconds=seconds)
