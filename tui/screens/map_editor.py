"""Paint a map, and see its exact solution follow."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Footer, OptionList, Static

from agents.tabular.exact import Problem
from sim.grid.library import OUR_MAPS, build, own_map_path
from tracks.errors import InputError
from tracks.grid_map import MAX_SIDE, TILES, GridMap, MapRules, parse_map, prize_value
from tracks.storage import require_new, write_atomically, write_edited
from tui.lab.board import ARROW_KEYS, Board, moved
from tui.lab.painting import Painting, prize_marks, world_painting
from tui.lab.words import number
from tui.screens.dialogs import Ask
from tui.screens.editor import Editor
from tui.widgets.bars import TitleBar
from tui.widgets.form import FormDialog

PRIZE = "$"
BRUSHES = {
    **{"w": "#", "f": ".", "s": "S", "g": "G", "c": "C", "h": "H", "1": "1", "2": "2", "3": "3"},
    **{"A": "A", "a": "a", "B": "B", "b": "b", "r": PRIZE},
}
MAX_UNDO = 200
DRAFT = "last_edited"


def blank_map() -> GridMap:
    return GridMap("my_map", ("." * 9 + "G", *["." * 10] * 4, "S" + "." * 9), MapRules())


class MapEditor(Editor):
    HELP = """
    A brush's key paints the cell under the brackets, and space paints again. The mouse paints with
    the chosen brush. Wind blows upwards from the cell that it is painted on. A reward is added on
    entering its cell; 0 removes it.

    The colours and arrows are the exact solution, worked out again after every change.
    """
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("enter", "use", "Use", tooltip="Take this map to the lab"),
        Binding("ctrl+s", "save", "Save", tooltip="Save it among your worlds"),
        Binding("p", "rules", "Actions, slip, rewards", tooltip="Edit the map's rules"),
        Binding("z", "size", "Size", tooltip="Change the number of rows and columns"),
        Binding("u,ctrl+z", "undo", "Undo", tooltip="Undo the last change"),
        Binding("space", "paint", "Paint", False, tooltip="Paint with the chosen brush"),
        *(Binding(key, f"brush('{key}')", show=False) for key in BRUSHES),
        *(Binding(key, f"move{move}", show=False) for key, move in ARROW_KEYS.items()),
    ]

    def __init__(self, grid: GridMap, use: Callable[[GridMap], None]) -> None:
        super().__init__("a map")
        self.grid = self._opened = grid
        self._use, self._cursor, self._prize = use, (0, 0), 1.0
        self._history: list[GridMap] = []
        self._solving = False
        self._painting = Painting(list(grid.rows))
        names = TILES | {PRIZE: "reward"}
        self._brushes = OptionList(
            *(
                Content.assemble((f"{key} ", "bold $accent"), names[t])
                for key, t in BRUSHES.items()
            ),
            compact=True,
        )
        self._brushes.can_focus = False

    def compose(self) -> ComposeResult:
        yield TitleBar("Map")
        with Horizontal():
            yield self._brushes
            yield Board()
        yield Static(id="verdict")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._brushes.highlighted = 0
        self._show(self.grid)

    def _change(self, **changes: Any) -> None:
        if (edited := replace(self.grid, **changes)) != self.grid:
            self._history = [*self._history[-MAX_UNDO:], self.grid]
            self._show(edited)

    def _show(self, grid: GridMap) -> None:
        same_size = grid.shape == self.grid.shape
        self.grid = grid
        self._painting = (
            replace(self._painting, tiles=list(grid.rows))
            if same_size
            else Painting(list(grid.rows))
        )
        self.action_move(0, 0)
        if not self._solving:
            self._solving = True
            self.run_worker(self._keep_solving())

    async def _keep_solving(self) -> None:
        """One solve at a time: a thread cannot be cancelled, and a stroke makes many changes."""
        solved = None
        while solved is not self.grid:
            await self._solve(solved := self.grid)
        self._solving = False

    async def _solve(self, grid: GridMap) -> None:
        def solve() -> tuple[Painting, float]:
            world = build(grid)
            problem = Problem(world)
            layer = 0 if world.layers is None else world.layer_names.index("speed 1 up, 0 right")
            return world_painting(world, problem.optimal[0], layer), problem.best_start_value

        try:
            painting, value = await asyncio.to_thread(solve)
            rules = grid.rules
            about = f"{rules.actions} · slip {rules.slip:.3g} · γ {rules.gamma:g}"
            verdict = Content(f"The start is worth {number(value)} · {about}")
        except InputError as error:
            painting = Painting(list(grid.rows), marks=prize_marks(grid))
            verdict = Content.styled(str(error), "$warning")
        if grid is self.grid:
            self._painting = painting
            self.query_one("#verdict", Static).update(verdict)
            self.on_board_resized()

    def on_board_resized(self) -> None:
        shape = self.grid.shape
        self.query_one(Board).draw(shape, self._painting, self._cursor, self._cursor, zoom=True)
        state = Content.styled("● unsaved" * self.has_unsaved_edits, "$accent")
        self.query_one(TitleBar).set(
            f"· {self.grid.name} · {shape[0]} by {shape[1]} · at {self._cursor}", state
        )

    def on_board_pointed(self, event: Board.Pointed) -> None:
        self._cursor = event.cell
        self.action_move(0, 0)
        self.action_paint()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if list(BRUSHES.values())[event.option_index] == PRIZE:
            self._ask_prize(then=lambda: None)

    def action_move(self, down: int, right: int) -> None:
        self._cursor = moved(self._cursor, down, right, self.grid.shape)
        self.on_board_resized()

    def action_brush(self, key: str) -> None:
        self._brushes.highlighted = list(BRUSHES).index(key)
        if BRUSHES[key] == PRIZE:
            self._ask_prize(then=self.action_paint)
        else:
            self.action_paint()

    def _ask_prize(self, then: Callable[[], None]) -> None:
        def accept(text: str) -> None:
            self._prize = prize_value(text)
            then()

        self.app.push_screen(Ask("The reward for entering a cell", accept, f"{self._prize:g}"))

    def action_paint(self) -> None:
        tile, (row, column) = list(BRUSHES.values())[self._brushes.highlighted or 0], self._cursor
        rows, prizes = list(self.grid.rows), dict(self.grid.prizes)
        if tile in (PRIZE, ".", "#", "C"):
            prizes.pop(self._cursor, None)
        if tile != PRIZE:
            rows[row] = rows[row][:column] + tile + rows[row][column + 1 :]
        elif self._prize:
            prizes[self._cursor] = self._prize
        self._change(rows=tuple(rows), prizes=prizes)

    def action_undo(self) -> None:
        if self._history:
            self._show(self._history.pop())

    def action_rules(self) -> None:
        def accept(values: Mapping[str, Any]) -> None:
            self._change(rules=MapRules(**values))

        given = self.grid.rules.model_dump(exclude_defaults=True)
        self.app.push_screen(FormDialog("The map's rules", MapRules, given, accept))

    def action_size(self) -> None:
        def accept(text: str) -> None:
            sides = [
                int(word) for word in text.lower().replace("x", " ").split() if word.isdecimal()
            ]
            if len(sides) != 2 or not all(1 <= side <= MAX_SIDE for side in sides):
                raise InputError(f"Give rows and columns, each from 1 to {MAX_SIDE}, as in 6 x 10.")
            height, width = sides
            rows = [*self.grid.rows, *[""] * height][:height]
            prizes = {
                c: prize for c, prize in self.grid.prizes.items() if c[0] < height and c[1] < width
            }
            self._change(rows=tuple(row.ljust(width, ".")[:width] for row in rows), prizes=prizes)

        size = "{} x {}".format(*self.grid.shape)
        self.app.push_screen(Ask("Rows x columns", accept, size))

    def edits(self) -> list[str]:
        return [self.grid.name, self.grid.text()]

    def restore(self, edits: list[str]) -> None:
        grid = parse_map(*edits)
        file = self.grid.file if grid.name == self.grid.name else None
        self._change(**vars(grid) | {"file": file})

    @property
    def has_unsaved_edits(self) -> bool:
        return self.grid != self._opened

    def save_edits(self) -> bool:
        self.action_save()
        return False  # not yet: it needs a name first

    def action_save(self) -> None:
        def accept(name: str) -> None:
            path = own_map_path(name.removesuffix(".txt"))
            if path != self.grid.file:
                require_new(path)
            content, opened = (grid.text().encode() for grid in (self.grid, self._opened))
            self.app.tell_of_copies(write_edited(path, content, opened))
            self._opened = replace(self.grid, name=path.stem, file=path)
            self.notify(f"Saved {path}", markup=False)
            self._show(self._opened)

        is_ours = self.grid.file and self.grid.file.parent == OUR_MAPS
        name = f"my_{self.grid.name}" if is_ours else self.grid.name
        self.app.push_screen(Ask("A name for this map", accept, name))

    def action_use(self) -> None:
        if not self._painting.world:
            self.app.bell()  # the line below the map says why
            return
        if self.has_unsaved_edits:
            with self.app.complaining():
                write_atomically(own_map_path(DRAFT), self.grid.text().encode())
                self.discard_draft()
                self.notify(f"Until your next edit, this map is among the worlds as {DRAFT}.")
        self._use(self.grid)
        self.app.pop_screen()
