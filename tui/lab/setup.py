"""The half of the grid lab that chooses what is in it: world, methods, settings and reward."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from textual.binding import Binding

from agents.tabular.curves import MAX_CONTENDERS, Contender
from agents.tabular.lab import Lab
from agents.tabular.lessons import LESSONS, Lesson
from agents.tabular.method import Method
from agents.tabular.settings import ALGORITHMS, Tuning
from agents.tabular.snippet import with_snippet
from sim.grid.library import DEFAULT_WORLD, build, load_world, world_names
from sim.grid.world import World
from tracks.errors import InputError
from tracks.grid_map import GridMap
from tracks.validation import validated
from tui.screens.curves import Curves
from tui.screens.dialogs import Ask
from tui.screens.edit_snippet import EditSnippet
from tui.screens.map_editor import MapEditor, blank_map
from tui.screens.page import Page
from tui.widgets.form import FormDialog

OTHER_WORLD, NEW_MAP = "Other…", "New map…"


class LabSetup(Page):
    BINDINGS = [
        Binding("w", "world", "World", tooltip="Choose a world"),
        Binding("a", "algorithm", "Method", tooltip="Choose the selected learner's algorithm"),
        Binding("l", "lessons", "Lessons", tooltip="List the lessons"),
        Binding("p", "settings", "Settings", False, tooltip="All the selected learner's settings"),
        Binding("r", "restart", "Restart", False, tooltip="Start again with the next seed"),
        Binding("c", "add", "Compare", False, tooltip="Add a learner beside the others"),
        Binding("x", "remove", "Remove", False, tooltip="Remove the selected learner"),
        Binding("b", "bands", "Many seeds", False, tooltip="Curves over many seeds, and export"),
        Binding("d", "draw", "Edit map", False, tooltip="Edit the map, its actions and its slip"),
        Binding("f", "snippet", "Reward", False, tooltip="Replace the rewards with a function"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.lab: Lab | None = None
        self.selected = 0
        self.stale = self.busy = False
        self._lesson: Lesson | None = None

    def show_lab(self, lab: Lab, notice: str) -> None:
        raise NotImplementedError

    @property
    def method(self) -> Method:
        assert self.lab
        return self.lab.methods[self.selected]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return True if self.lab or action == "back" else None

    def on_mount(self) -> None:
        earlier = self.bench.lab
        self._replace(
            lambda: earlier or Lab(load_world(DEFAULT_WORLD), [Contender("q-learning", Tuning())])
        )

    def _in_background(self, work: Callable[[], Any], then: Callable[[Any], None]) -> None:
        """Solving a large world takes a moment, in which the app goes on answering."""

        async def job() -> None:
            self.busy = True
            try:
                then(await asyncio.to_thread(work))
            except InputError as error:
                self.app.complain(error)
            finally:
                self.busy, self.stale = False, True

        self.run_worker(job(), exclusive=True)

    def _replace(self, make: Callable[[], Lab], lesson: Lesson | None = None) -> None:
        def install(lab: Lab) -> None:
            has_newcomer = self.lab and len(lab.methods) > len(self.lab.methods) and not lesson
            if has_newcomer or self.selected >= len(lab.methods):
                self.selected = len(lab.methods) - 1
            self.lab, self.bench.lab, self._lesson = lab, lab, lesson
            self.show_lab(lab, f"{lesson.title}. {lesson.notice}" if lesson else "")
            self.refresh_bindings()

        self._in_background(make, install)

    def _with_contenders(self, contenders: Sequence[Contender]) -> None:
        lab = self._lab
        self._replace(lambda: Lab(lab.world, contenders, lab.seed))

    def _with_world(self, make: Callable[[], World]) -> None:
        contenders = [  # each world comes with its own γ
            Contender(algorithm, tuning.model_copy(update={"gamma": None}))
            for algorithm, tuning in self._lab.contenders
        ]
        self._replace(lambda: Lab(make(), contenders))

    @property
    def _lab(self) -> Lab:
        assert self.lab
        return self.lab

    def open_lesson(self, lesson: Lesson) -> None:
        self._replace(
            lambda: Lab(load_world(lesson.world), lesson.contenders, script=lesson.script), lesson
        )

    def retune(self, values: Mapping[str, Any]) -> None:
        lab, method, tuning = self._lab, self.method, validated(Tuning, values)
        if tuning.gamma == method.tuning.gamma:
            with self.app.complaining():
                method.retune(method.problem, tuning)
            self.stale = True
        else:
            self._in_background(
                lambda: lab.problem_for(tuning), lambda problem: method.retune(problem, tuning)
            )

    def action_world(self) -> None:
        def named(name: str) -> None:
            world = load_world(name)
            self._with_world(lambda: world)

        def chosen(name: str) -> None:
            if name == OTHER_WORLD:
                self.app.push_screen(Ask("A map's path, or a Gymnasium toy-text id", named))
            elif name == NEW_MAP:
                self.app.push_screen(MapEditor(blank_map(), self._use_map))
            else:
                self._with_world(lambda: load_world(name))

        extras = {NEW_MAP: "Draw your own", OTHER_WORLD: "A file, or a toy-text id"}
        self.app.choose("World", world_names() | extras, chosen)

    def action_algorithm(self) -> None:
        def chosen(name: str) -> None:
            contenders = self._lab.contenders
            contenders[self.selected] = Contender(name, self.method.tuning)
            self._with_contenders(contenders)

        self.app.choose("Method", ALGORITHMS, chosen)

    def action_add(self) -> None:
        contenders, tuning = self._lab.contenders, self.method.tuning
        if len(contenders) == MAX_CONTENDERS:
            self.notify(f"{MAX_CONTENDERS} learners is the limit. x removes one.")
            return
        self.app.choose(
            "Add a learner",
            ALGORITHMS,
            lambda name: self._with_contenders([*contenders, Contender(name, tuning)]),
        )

    def action_remove(self) -> None:
        contenders = self._lab.contenders
        if len(contenders) > 1:
            del contenders[self.selected]
            self._with_contenders(contenders)

    def action_lessons(self) -> None:
        titles = {
            f"{(index + 1) % 10}  {lesson.title}": lesson for index, lesson in enumerate(LESSONS)
        }
        worlds = {title: lesson.world for title, lesson in titles.items()}
        self.app.choose(
            "Lessons: a number opens one from the lab",
            worlds,
            lambda title: self.open_lesson(titles[title]),
        )

    def action_settings(self) -> None:
        given = self.method.tuning.model_dump(exclude_defaults=True)
        self.app.push_screen(FormDialog(self.method.algorithm, Tuning, given, self.retune))

    def action_restart(self) -> None:
        lab, lesson = self._lab, self._lesson
        script = lesson.script if lesson else ()
        self._replace(lambda: Lab(lab.world, lab.contenders, lab.seed + 1, script), lesson)

    def action_bands(self) -> None:
        self.app.push_screen(Curves(self._lab.world, self._lab.contenders))

    def action_draw(self) -> None:
        if grid := self._lab.world.map:
            self.app.push_screen(
                MapEditor(grid, partial(self._use_map, snippet=self._lab.world.snippet))
            )
        else:
            self.notify(
                "This world has no map to edit. w offers a new one, and f changes the rewards."
            )

    def _use_map(self, grid: GridMap, snippet: str = "") -> None:
        def make() -> World:
            return with_snippet(build(grid), snippet, self.app.keep)[0] if snippet else build(grid)

        self._with_world(make)

    def action_snippet(self) -> None:
        world = self._lab.world

        def plain() -> World:
            return build(world.map) if world.map else load_world(world.name)

        self.app.push_screen(EditSnippet(self._lab, plain, lambda lab: self._replace(lambda: lab)))
