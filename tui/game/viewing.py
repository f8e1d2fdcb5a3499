"""A race on show at some time: its scene, its order and its clocks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any, ClassVar, NamedTuple

from agents.racing.plan import Entrant, Ghost, Player, RacePlan
from sim.race.recording import Recording
from sim.race.rules import STEPS_PER_SECOND
from sim.render import palette
from sim.render.chase import Chase, Cockpit
from sim.render.lettering import Captions, Line
from sim.render.overview import Overview
from sim.render.palette import FAINT, HERO, TEXT
from sim.render.road_marks import skid_marks
from sim.render.scene import Scene, Size, Sprite, View, object_sprites
from sim.render.scenery import Layer
from tracks.track import Track

CAMERAS: Sequence[Callable[[Track, Size], View]] = (Chase, Cockpit, Overview)
OWN_SKID_STEPS, OTHERS_SKID_STEPS = 30 * STEPS_PER_SECOND, 3 * STEPS_PER_SECOND
"""How long marks last. The followed car meets its own on the next lap."""


class Key(NamedTuple):
    """The terminal and the window both offer these."""

    names: str
    action: str
    label: str
    meaning: str
    in_footer: bool = True


CAMERA_KEY = Key("c", "camera", "Camera", "Chase the car, sit in it, or see the whole circuit")


class Viewing(ABC):
    KEYS: ClassVar[Sequence[Key]]

    def __init__(self, plan: RacePlan) -> None:
        self.plan, self.camera = plan, CAMERAS[0]
        self.recording: Recording | None = None
        self.clock, self.paused = 0.0, False

    def _show(self, entrants: Sequence[Entrant], recording: Recording) -> None:
        rivals = cycle(palette.RIVALS)
        self.entrants, self.recording, self._skids_at = entrants, recording, (-1, -1)
        self.colours = [
            {Player: HERO, Ghost: palette.GHOST}.get(type(who)) or next(rivals) for who in entrants
        ]

    @property
    @abstractmethod
    def followed(self) -> int: ...

    @property
    def shown(self) -> Recording:
        assert self.recording
        return self.recording

    @property
    def car(self) -> Any:
        """The followed one's moment, at the latest step."""
        return self.shown.table[self.shown.step_at(self.clock), self.followed]

    def act(self, action: str) -> None:
        """One of KEYS."""
        getattr(self, f"_{action}")()

    def _camera(self) -> None:
        self.camera = CAMERAS[(CAMERAS.index(self.camera) + 1) % len(CAMERAS)]

    def _pause(self) -> None:
        self.paused = not self.paused

    def scene(self, seconds: float) -> Scene:
        """`seconds` have passed since the last."""
        moments, objects = self.shown.at(self.clock)
        rows = moments[["centre_x", "centre_y", "yaw", "is_solid"]].tolist()
        cars = [
            Sprite(
                x,
                y,
                yaw,
                colour,
                is_ghost=(not is_solid and self.plan.collisions) or isinstance(who, Ghost),
            )
            for (x, y, yaw, is_solid), colour, who in zip(
                rows, self.colours, self.entrants, strict=True
            )
        ]
        cars.append(cars.pop(self.followed))
        objects_shown = object_sprites(objects, self.plan.traffic)
        return Scene(
            cars, objects=objects_shown, marks=self._skids(), is_race=True, seconds=seconds
        )

    def _skids(self) -> list[Layer]:
        table, step = self.shown.table, self.shown.step_at(self.clock)
        if self._skids_at != (step, self.followed):
            recent = max(step - OTHERS_SKID_STEPS, 0)
            own = table[max(step - OWN_SKID_STEPS, 0) : recent + 1, self.followed, None]
            self._skids_at = step, self.followed
            self._marks = [
                skid_marks(steps, self.plan.car) for steps in (own, table[recent : step + 1])
            ]
        return self._marks

    def tower(self) -> list[Line]:
        """For each car in order: its place, its colour, its name and its gap."""
        if len(self.entrants) < 2:
            return []
        return [
            [
                (str(place), FAINT),
                ("■", self.colours[car]),
                (self.entrants[car].name, HERO if car == self.followed else TEXT),
                (f"+{gap:.1f}" if place > 1 and self.clock > 0 else "", FAINT),
            ]
            for place, (car, gap) in enumerate(self.shown.standings(self.clock), start=1)
        ]

    @property
    def lap(self) -> tuple[int, float]:
        """The index of the followed car's lap, and its time so far."""
        starts = self.shown.lap_starts(self.followed)
        index = min(sum(start <= self.clock for start in starts[1:]), self.plan.laps - 1)
        return index, max(min([self.clock, *starts[index + 1 : index + 2]]) - starts[index], 0.0)

    def times(self) -> Line:
        index, seconds = self.lap
        last = f"{self.shown.lap_seconds[self.followed][index - 1]:.2f}" if index else "–"
        return [
            ("lap ", FAINT),
            (f"{index + 1}/{self.plan.laps}  {seconds:6.2f}", TEXT),
            ("  last ", FAINT),
            (last, TEXT),
        ]

    def captions(self) -> Captions:
        return Captions([self.times()], self.tower())
