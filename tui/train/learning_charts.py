"""Train's charts, drawn from a run's metrics."""

from collections.abc import Callable, Sequence

import numpy as np
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content

from agents.garage.actions import Action
from agents.runs.metrics import Metrics
from tui.widgets.action_plot import ActionPlot
from tui.widgets.bars import Readout, short
from tui.widgets.chart import COLOURS, Chart, Series

TRAIN, EVAL = COLOURS[:2]
COLUMNS = ("steps", "train_progress", "eval_progress", "train_reward", "train_lap_s", "eval_lap_s")
MAX_POINTS = 2000


class LearningCharts(Vertical):
    def __init__(self, actions: Sequence[Action]) -> None:
        super().__init__()
        self._actions = actions
        self._table = np.empty((0, len(COLUMNS)))
        self.latest: Metrics | None = None
        self._best: Metrics | None = None
        self._components: list[tuple[int, dict[str, float]]] = []
        self._painters = [self._progress, self._laps, self._reward, self._parts, self._use]
        self._stale: list[Callable[[], None]] = []

    def compose(self) -> ComposeResult:
        yield Chart("progress", limits=(0, 104))
        with Container(id="pair"):
            yield Chart("laps")
            yield Chart("reward")
        yield Chart("components")
        with Vertical(id="use", classes="panel") as panel:
            panel.border_title = "Actions taken"
            yield ActionPlot()
            yield Readout(id="diagnostics")

    def add(self, rows: Sequence[Metrics]) -> None:
        for row in rows:
            self.latest, self._best = row, row if row.is_best else self._best
        new = np.array([[getattr(row, column) for column in COLUMNS] for row in rows], float)
        self._table = np.vstack([self._table, new.reshape(-1, len(COLUMNS))])
        while len(self._table) > MAX_POINTS:
            self._table = self._table[::2]
        self._components += [(row.steps, row.components) for row in rows if row.components]
        while len(self._components) > MAX_POINTS:
            self._components = self._components[::2]
        self.set_class(bool(self.latest and self.latest.components), "with-components")
        self.on_resize()

    def on_resize(self) -> None:
        self._stale += [painter for painter in self._painters if painter not in self._stale]

    def paint_next(self) -> None:
        """One chart at a time, so that no frame or key waits for them all."""
        if self._stale:
            self._stale.pop(0)()

    def _series(self, column: str, colour: str) -> Series:
        return Series(self._table[:, 0], self._table[:, COLUMNS.index(column)], colour)

    def _figure(self, name: str, column: str, colour: str, form: str) -> tuple[str, str]:
        value = getattr(self.latest, column, None)
        return f"  {name}{'–' if value is None else format(value, form)}", colour

    def _progress(self) -> None:
        self.query_one("#progress", Chart).draw(
            Content.assemble(
                ("Progress %", "bold"),
                self._figure("train ", "train_progress", TRAIN, ".0f"),
                self._figure("eval ", "eval_progress", EVAL, ".0f"),
                "  ★ best" if self.size.width > 42 else "",
            ),
            [self._series("train_progress", TRAIN), self._series("eval_progress", EVAL)],
            (self._best.steps, self._best.eval_progress) if self._best else None,
        )

    def _laps(self) -> None:
        best = self._best
        self.query_one("#laps", Chart).draw(
            Content.assemble(
                ("Lap s", "bold"),
                self._figure("", "train_lap_s", TRAIN, ".1f"),
                self._figure("", "eval_lap_s", EVAL, ".1f"),
            ),
            [self._series("train_lap_s", TRAIN), self._series("eval_lap_s", EVAL)],
            (best.steps, best.eval_lap_s) if best and best.eval_lap_s else None,
        )

    def _reward(self) -> None:
        reward = self.latest.train_reward if self.latest else None
        figure = "–" if reward is None else short(reward)
        self.query_one("#reward", Chart).draw(
            Content.assemble(("Episode reward  ", "bold"), (figure, TRAIN)),
            [self._series("train_reward", TRAIN)],
        )

    def _parts(self) -> None:
        if not (self.latest and self.latest.components):
            return
        steps = np.array([steps for steps, _ in self._components], float)
        colours = dict(zip(self.latest.components, COLOURS, strict=False))
        self.query_one("#components", Chart).draw(
            Content.assemble(("A step's", "bold"), *((f" {n}", c) for n, c in colours.items())),
            [
                Series(
                    steps, np.array([row.get(name, np.nan) for _, row in self._components]), colour
                )
                for name, colour in colours.items()
            ],
        )

    def _use(self) -> None:
        if row := self.latest:
            kl = "" if row.kl is None else f"KL {row.kl:.3f} · "
            self.query_one(ActionPlot).show_use(self._actions, row.action_shares)
            self.query_one("#diagnostics", Readout).show(
                Content(
                    f"entropy {row.entropy:.2f} · {kl}"
                    f"explained variance {row.explained_variance:.2f}"
                )
            )
