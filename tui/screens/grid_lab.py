"""The grid lab: tabular methods, one update at a time or flat out."""

import math
import time
from collections.abc import Callable

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid, Horizontal, Vertical
from textual.content import Content
from textual.widgets import Footer, Static

from agents.tabular.curves import COLOURS, MAX_CONTENDERS, MEASURES, labels
from agents.tabular.lab import Lab
from agents.tabular.lessons import LESSONS
from agents.tabular.settings import PLANNERS, knobs
from tui.lab import panels
from tui.lab.board import ARROW_KEYS, Board, Cell, moved
from tui.lab.painting import OVERLAYS, method_painting, position, usual_overlay
from tui.lab.setup import LabSetup
from tui.screens.page import FRAME_SECONDS
from tui.widgets.bars import Readout, TitleBar, short

PACES = (2, 8, 30, 120, 1000, 10_000, 100_000, math.inf)
WATCHABLE_PACE = 30
FRAME_BUDGET = 0.012
"""Seconds of each frame that go to learning."""


class GridLab(LabSetup):
    HELP = """
    Colour shows each state's value by rank, from indigo to green, and arrows its greedy actions.
    Yellow is the agent. Move the brackets with the arrows or the mouse to see a cell's Q values
    beside the exact ones. Keys 1 to 0 open the lessons.

    While you steer, the arrows or an action's number move the agent, and it learns from your moves.
    A move that it would not have chosen counts as exploring.
    """
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("space", "run", "Run", tooltip="Run, or pause"),
        Binding("n", "step", "Step", tooltip="Make one update"),
        Binding("e,s", "round", "Episode", tooltip="Finish the episode, or the sweep"),
        Binding(
            "plus,equals_sign", "pace(1)", "Pace", key_display="+/-", tooltip="Change the pace"
        ),
        Binding("minus", "pace(-1)", show=False),
        Binding("m", "steer", "Steer", False, tooltip="Steer the agent yourself, or stop"),
        Binding(
            "right_square_bracket", "turn(1)", "Raise", False, tooltip="Raise the marked setting"
        ),
        Binding(
            "left_square_bracket", "turn(-1)", "Lower", False, tooltip="Lower the marked setting"
        ),
        Binding("k", "knob", "Next setting", False, tooltip="Mark the next setting"),
        Binding(
            "o",
            "overlay",
            "Overlay",
            False,
            tooltip="Show values, traces, replays, visits or the exact answer",
        ),
        Binding("v", "view", "Charts", False, tooltip="Swap the boards and the charts"),
        Binding("z", "zoom", "Zoom", False, tooltip="See a large world close up, or whole"),
        Binding(
            "full_stop", "layer(1)", "Next layer", False, tooltip="Show another speed or passenger"
        ),
        Binding("comma", "layer(-1)", show=False),
        Binding("tab", "next_learner", "Next learner", False, tooltip="Select the next learner"),
        *(Binding(key, f"arrow{move}", show=False) for key, move in ARROW_KEYS.items()),
        *(Binding(str((index + 1) % 10), f"digit({index})", show=False) for index in range(10)),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.running = self.steering = self._zoom = False
        self.pace: float = PACES[1]
        self._cursor: Cell | None = None
        self._overlay: str | None = None
        self._knob = self._layer = self._frames = self._piece = 0
        self._owed, self._last_frame = 0.0, time.monotonic()
        self._charted: list[object] = [None] * len(MEASURES)
        self._boards = [Board().add_class("panel") for _ in range(MAX_CONTENDERS)]

    def compose(self) -> ComposeResult:
        yield TitleBar("Grid lab")
        yield Readout(id="knobs")
        with Horizontal(id="bench"):
            yield Grid(*self._boards, id="boards")
            with Vertical(id="side"):
                yield Readout(id="inspector").add_class("panel")
                yield Static(panels.key_list([*self.BINDINGS, *LabSetup.BINDINGS]), id="keys")
        yield Readout(id="update")
        yield Static(id="notice", markup=False)
        yield panels.MeasureCharts()
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.set_interval(FRAME_SECONDS, self._frame)

    def show_lab(self, lab: Lab, notice: str) -> None:
        self.running, self._cursor, self._overlay = False, None, None
        self._layer = self._piece = 0
        rows, columns = lab.world.board.shape[1:]
        count = len(lab.methods)
        across = 1 if count == 1 or (count < 4 and columns >= 3 * rows) else 3 if count == 3 else 2
        self.query_one("#boards").styles.grid_size_columns = across
        for index, board in enumerate(self._boards):
            board.display = index < count
        self.query_one("#inspector").styles.height = len(lab.world.actions) + 3
        self.set_class(bool(notice), "noticing")
        self.query_one("#notice", Static).update(notice)
        self._follow_layer()

    def _frame(self) -> None:
        elapsed, self._last_frame = time.monotonic() - self._last_frame, time.monotonic()
        if not self.is_active:
            return
        self._frames += 1
        if not (lab := self.lab):
            self.query_one("#update", Readout).show(Content("Compiling, the first time only…"))
            return
        if self.running and not self.busy:
            self._run(lab, elapsed)
        if self.stale:
            self.stale = False
            self._draw(lab)
        if self._frames % 4 == 0:
            self._draw_a_chart(lab)

    def _run(self, lab: Lab, elapsed: float) -> None:
        self._owed = min(self._owed + self.pace * (elapsed + 1e-9), self.pace / 4 + 1)
        deadline = time.perf_counter() + FRAME_BUDGET
        while self._owed >= 1 and self.running and (started := time.perf_counter()) < deadline:
            steps = int(min(self._owed, 1 << self._piece))
            lab.advance(steps)
            if steps == 1 << self._piece:  # aim for pieces of about a third of the budget
                is_quick = time.perf_counter() - started < FRAME_BUDGET / 4
                self._piece = min(max(self._piece + (1 if is_quick else -1), 0), 22)
            self._owed -= steps
            self.running = not all(method.finished for method in lab.methods)
            self.stale = True
        if self.pace <= WATCHABLE_PACE and self.stale:
            self._follow_layer()

    def _follow_layer(self) -> None:
        self.stale = True
        if self.lab and self.lab.world.layers is not None:
            state = position(self.method)
            self._layer = self._layer if state is None else int(self.lab.world.layers[state])

    def _inspected(self, lab: Lab) -> Cell:
        """The cursor; else the agent while it can be followed; else the start."""
        state = position(self.method)
        if state is None or (self.running and self.pace > WATCHABLE_PACE):
            state = int(lab.world.mdp.starts[0])
        row, column = lab.world.places[state].tolist()
        return self._cursor or (row, column)

    def _draw(self, lab: Lab) -> None:
        world, method, cell = lab.world, self.method, self._inspected(lab)
        for index, (each, label) in enumerate(
            zip(lab.methods, labels(lab.contenders), strict=True)
        ):
            board, overlay = self._boards[index], self._overlay or usual_overlay(each.algorithm)
            chosen = "▶ " * (index == self.selected and len(lab.methods) > 1)
            layer = f"{world.layer_names[self._layer]} · " if world.layer_names else ""
            board.set_titles(Content.styled(chosen + label, COLOURS[index]), layer + overlay)
            painting = method_painting(each, overlay, self._layer)
            board.draw(
                (len(world.tiles), len(world.tiles[0])), painting, self._cursor, cell, self._zoom
            )

        state, inspector = (
            int(world.board[self._layer][cell]),
            self.query_one("#inspector", Readout),
        )
        inspector.set_titles(Content(f"State {world.states[state] if state >= 0 else cell}"))
        inspector.show(panels.q_table(method, state))
        self.query_one("#knobs", Readout).show(panels.knobs_line(method, self._marked_knob))
        self.query_one("#update", Readout).show(panels.update_lines(method))
        pace = "flat out" if self.pace == math.inf else f"{short(self.pace)}/s"
        mode = "you steer" if self.steering else pace if self.running else f"paused · {pace}"
        rounds = ("sweep" if method.algorithm in PLANNERS else "episode") + "s" * (
            method.rounds != 1
        )
        steps = "" if self.has_class("compact") else f"{short(method.steps)} steps  "
        self.query_one(TitleBar).set(
            f"· {world.name}{' · your reward' * bool(world.snippet)}",
            Content.assemble(
                f"{short(method.rounds)} {rounds}  {steps}",
                (mode, "bold $accent"),
            ),
        )

    def _draw_a_chart(self, lab: Lab) -> None:
        charts, index = self.query_one(panels.MeasureCharts), self._frames // 4 % len(MEASURES)
        content = lab, charts.size, [len(curve.rows) for curve in lab.curves]
        if charts.size.height and content != self._charted[index]:
            self._charted[index] = content
            charts.draw(index, [np.reshape(c.rows, (-1, 1 + len(MEASURES))) for c in lab.curves])

    @property
    def _marked_knob(self) -> str:
        names = knobs(self.method.algorithm)
        return names[self._knob % len(names)]

    def on_board_resized(self) -> None:
        self.stale = True

    def on_board_pointed(self, event: Board.Pointed) -> None:
        assert self.lab
        # The click may have been on the picture of a lab that has just been replaced.
        self._cursor, self.stale = moved(event.cell, 0, 0, self.lab.world.board.shape[1:]), True
        self.selected = min(self._boards.index(event.board), len(self.lab.methods) - 1)

    def _by_hand(self, act: Callable[[Lab], None]) -> None:
        if self.lab and not self.busy:
            self.running = False
            act(self.lab)
            self._follow_layer()

    def action_step(self) -> None:
        self._by_hand(lambda lab: lab.advance(steps=1))

    def action_round(self) -> None:
        self._by_hand(lambda lab: lab.advance(rounds=1))

    def action_run(self) -> None:
        self.running, self.steering, self._owed, self.stale = not self.running, False, 1.0, True

    def action_pace(self, change: int) -> None:
        self.pace = PACES[min(max(PACES.index(self.pace) + change, 0), len(PACES) - 1)]
        self.stale = True

    def action_steer(self) -> None:
        if self.method.algorithm in PLANNERS:
            self.notify("A planner reads the model and never moves. Choose a learner with a.")
        else:
            self.steering, self.running, self._cursor, self.stale = (
                not self.steering,
                False,
                None,
                True,
            )

    def action_arrow(self, down: int, right: int) -> None:
        assert self.lab
        world = self.lab.world
        if not self.steering:
            self._cursor = moved(self._inspected(self.lab), down, right, world.board.shape[1:])
            self.stale = True
        elif (down, right) in world.moves:
            self.action_digit(world.moves.index((down, right)))

    def action_digit(self, index: int) -> None:
        if not self.steering:
            self.open_lesson(LESSONS[index])
        elif self.lab and index < len(self.lab.world.actions):
            self._by_hand(lambda lab: lab.steer(index))

    def action_knob(self) -> None:
        self._knob, self.stale = self._knob + 1, True

    def action_turn(self, direction: int) -> None:
        knob = self._marked_knob
        self.retune(
            self.method.tuning.model_dump() | {knob: panels.turned(self.method, knob, direction)}
        )

    def action_overlay(self) -> None:
        shown = self._overlay or usual_overlay(self.method.algorithm)
        useful = [
            name
            for name in OVERLAYS
            if name in ("values", "visits", "exact", shown, usual_overlay(self.method.algorithm))
        ]
        self._overlay, self.stale = useful[(useful.index(shown) + 1) % len(useful)], True

    def action_view(self) -> None:
        self.toggle_class("charting")

    def action_zoom(self) -> None:
        self._zoom, self.stale = not self._zoom, True

    def action_layer(self, change: int) -> None:
        assert self.lab
        self._layer, self.stale = (self._layer + change) % len(self.lab.world.board), True

    def action_next_learner(self) -> None:
        assert self.lab
        self.selected, self.stale = (self.selected + 1) % len(self.lab.methods), True
