"""Paint a method's knowledge, or the exact answer, on its world."""

from dataclasses import dataclass, field

import numpy as np

from agents.tabular.exact import ANY_ACTION
from agents.tabular.learner import Learner
from agents.tabular.method import Method
from agents.tabular.planning import Sweeper
from sim.grid.world import Ints, World
from tracks.grid_map import GridMap
from tracks.track import Floats
from tui.lab import looks
from tui.lab.board import Cell, View
from tui.lab.words import arrows, number

OVERLAYS = ("values", "traces", "replays", "visits", "exact")
KEEPS_A_POLICY = ("policy-iteration", "policy-evaluation", "td", "mc")


@dataclass
class Painting:
    tiles: list[str]
    world: World | None = None
    """None for a map that cannot be solved, which is shown bare."""
    values: Floats = field(default_factory=lambda: np.empty(0))
    preferences: Floats = field(default_factory=lambda: np.empty((0, 0)))
    """The arrows point at each row's largest."""
    layer: int = 0
    visits: Floats | None = None
    """By cell. If given, they take the values' place."""
    glow: tuple[Ints, Floats, tuple[int, int, int]] | None = None
    """States, how strongly each glows, and the colour."""
    agent: int | None = None
    marks: dict[Cell, str] = field(default_factory=dict)

    def __call__(self, view: View) -> tuple[Ints, list[list[str]]]:
        window = view.rows, view.columns
        tiles = np.array(self.tiles).view("U1").reshape(len(self.tiles), -1)[window]
        colours = looks.tile_colours(tiles)
        pointers, figures = np.full(tiles.shape, "", object), np.full(tiles.shape, np.nan)
        if world := self.world:
            states = world.board[self.layer][window]
            live = (states >= 0) & ~world.mdp.terminal[states]
            if self.visits is None:
                figures[live] = self.values[states[live]]
            else:
                figures = np.where(self.visits[window] > 0, self.visits[window], np.nan)
            warm = np.abs(figures) > 0
            ramp = looks.VALUE_RAMP if self.visits is None else looks.VISIT_RAMP
            colours[warm] = looks.heat(figures[warm], ramp)
            if view.width:
                pointers[live] = arrows(world, self.preferences, states[live])
            self._light(world, colours, view)
        if not view.width:
            return colours, []
        labels = [
            self._label((view.rows.start + row, view.columns.start + column), pointer, figure, view)
            for (row, column), pointer, figure in zip(
                np.ndindex(tiles.shape), pointers.flat, figures.ravel().tolist(), strict=True
            )
        ]
        return colours, labels

    def _light(self, world: World, colours: Ints, view: View) -> None:
        lights = [self.glow] if self.glow else []
        if self.agent is not None:
            lights.append((np.array([self.agent]), np.ones(1), looks.AGENT))
        for states, strengths, colour in lights:
            places = world.places[states] - (view.rows.start, view.columns.start)
            seen = ((places >= 0) & (places < colours.shape[:2])).all(axis=1)
            at = tuple(places[seen].T)
            colours[at] += ((colour - colours[at]) * strengths[seen, None]).astype(int)

    def _label(self, cell: Cell, pointer: str, figure: float, view: View) -> list[str]:
        tile, world = self.tiles[cell[0]][cell[1]], self.world
        mark = self.marks.get(cell) or looks.MARKS.get(tile, "")
        here = world and self.agent is not None and cell == tuple(world.places[self.agent])
        if here and world:
            mark = looks.AGENT_MARKS[world.agent]
        if view.width < 4:
            return [(mark if here or cell in self.marks else pointer or mark)[0:1]]
        value = "" if figure != figure else number(figure, min(view.width - 1, 6))
        picture = (
            self._art(tile, cell, bool(here)) if view.width >= 7 and view.height >= 5 else None
        )
        if picture:
            is_tight = len(picture) + 2 > view.height
            return (
                [*picture, *([f"{pointer} {value}"] if is_tight else [pointer, value])]
                if pointer
                else picture
            )
        if view.height >= 3:
            return [mark, pointer, value] if pointer else [mark]
        first = (
            mark if len(mark) + len(pointer) < view.width or here or not pointer else ""
        ) + pointer
        if view.height == 2:
            return [first, value]
        return [f"{first} {value}".strip() if len(first + value) < view.width - 1 else first]

    def _art(self, tile: str, cell: Cell, here: bool) -> list[str] | None:
        agent = self.world.agent if self.world else ""
        if agent == "machine":
            return [f"wear {cell[1] + 1}", *looks.MACHINES[cell[1]]]
        if agent == "robot":
            return looks.ART["robot"] if here else looks.ART.get(tile, ["", "", ""])
        return None


def prize_marks(grid: GridMap) -> dict[Cell, str]:
    return {cell: f"{prize:+g}" for cell, prize in grid.prizes.items()}


def world_painting(world: World, q: Floats, layer: int) -> Painting:
    marks = prize_marks(world.map) if world.map else {}
    marks |= world.layer_marks[layer] if world.layer_marks else {}
    return Painting(list(world.tiles), world, q.max(axis=1), q, layer, marks=marks)


def method_painting(method: Method, overlay: str, layer: int) -> Painting:
    world, actions = method.problem.world, method.q.shape[1]
    painting = world_painting(world, method.exact if overlay == "exact" else method.q, layer)
    if overlay != "exact":
        painting.values = method.values()
        if method.algorithm in KEEPS_A_POLICY:
            policy = method.policy[:, None]
            painting.preferences = 1.0 * ((policy == np.arange(actions)) | (policy == ANY_ACTION))
    painting.agent = position(method)
    if isinstance(method, Learner):
        tables, now = method.tables, method.now
        if overlay == "visits":
            painting.visits = np.zeros(world.board.shape[1:])
            np.add.at(painting.visits, tuple(world.places.T), tables.state_visits)
        elif overlay == "traces":
            pairs = tables.traced[: now["traces"]]
            painting.glow = pairs // actions, 0.85 * np.sqrt(tables.trace[pairs]), looks.TRACE
        elif overlay == "replays":
            pairs = tables.replayed[: now["replays"]]
            painting.glow = pairs // actions, np.linspace(0.85, 0.35, len(pairs)), looks.REPLAY
    return painting


def position(method: Method) -> int | None:
    """The learner's state, or the one that a sweep has reached."""
    if isinstance(method, Learner):
        return method.state
    if isinstance(method, Sweeper) and method.steps and not method.finished:
        return method.last_pair[0]
    return None


def usual_overlay(algorithm: str) -> str:
    return (
        "traces"
        if algorithm.endswith("lambda")
        else "replays"
        if algorithm == "q-replay"
        else "values"
    )
