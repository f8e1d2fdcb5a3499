"""The lab's panels around the boards."""

from collections.abc import Sequence

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid
from textual.content import Content

from agents.tabular.curves import COLOURS, MEASURES
from agents.tabular.exact import best_actions
from agents.tabular.learner import Learner
from agents.tabular.method import Method
from agents.tabular.settings import knobs
from tracks.track import Floats
from tui.lab.words import SYMBOLS, action_names, latest_update, number
from tui.widgets.bars import short
from tui.widgets.chart import Chart, Series

KNOB_STEPS: dict[str, Sequence[float]] = {
    "alpha": (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1),
    "epsilon": (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1),
    "gamma": (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1),
    "lambda_": (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 1),
    "replays": (0, 1, 2, 5, 10, 20, 50, 100),
}


def knob_value(method: Method, knob: str) -> float:
    return method.problem.gamma if knob == "gamma" else float(getattr(method.tuning, knob))


def turned(method: Method, knob: str, direction: int) -> float:
    value = knob_value(method, knob)
    beyond = [step for step in KNOB_STEPS[knob][::direction] if (step - value) * direction > 0]
    return beyond[0] if beyond else value


def knobs_line(method: Method, selected: str) -> Content:
    parts: list[str | tuple[str, str]] = []
    for knob in knobs(method.algorithm):
        decays = getattr(method.tuning, f"{knob}_schedule", "constant") != "constant"
        text = f" {SYMBOLS[knob]} {knob_value(method, knob):g}{'↘' * decays} "
        parts.append((text, "bold $background on $primary" if knob == selected else ""))
    return Content.assemble(*parts, ("  [ ] turn · k next · p all", "$secondary"))


def update_lines(method: Method) -> Content:
    event, rule, numbers = latest_update(method)
    return Content("\n").join(
        [
            Content(event).highlight_regex("exploring", style="bold $warning"),
            Content.styled(rule, "$secondary"),
            Content.styled(numbers, "bold"),
        ]
    )


def q_table(method: Method, state: int) -> Content:
    world = method.problem.world
    if state < 0 or world.mdp.terminal[state]:
        return Content.styled("No choice is made here.", "$secondary")
    greedy, optimal = (best_actions(q[state, None], 1e-9)[0] for q in (method.q, method.exact))
    lines = [Content.styled(f"{'Q':>13}{'exact':>8}{'tried':>6}", "$secondary")]
    for action, name in enumerate(action_names(world)):
        pair = state * len(greedy) + action
        tried = short(method.tables.visits[pair]) if isinstance(method, Learner) else ""
        learned, exact = number(method.q[state, action], 6), number(method.exact[state, action])
        lines.append(
            Content.assemble(
                (f"{action + 1} ", "$secondary"),
                f"{name:<4.4}",
                (f"{learned:>7}", "bold $accent" if greedy[action] else ""),
                (f"{exact:>8}", "$success" if optimal[action] else ""),
                f"{tried:>6}",
            )
        )
    return Content("\n").join(lines)


def key_list(bindings: Sequence[BindingType]) -> Content:
    """The keys that the footer has no room for."""
    entries = [
        Content.assemble((f" {binding.key} ", "bold $accent"), f"{binding.description:<11}")
        for binding in bindings
        if isinstance(binding, Binding)
        and not binding.show
        and binding.key.isalpha()
        and 0 < len(binding.description) < 11
    ]
    return Content("\n").join(Content().join(entries[i : i + 2]) for i in range(0, len(entries), 2))


class MeasureCharts(Grid):
    def compose(self) -> ComposeResult:
        for measure in MEASURES:
            yield Chart(measure, limits=(0, 1.04) if measure == "optimal_share" else None)

    def draw(self, index: int, curves: Sequence[Floats], margins: Floats | None = None) -> None:
        """One measure's chart. Each curve has rows of the round and then every measure."""
        measure, title = list(MEASURES.items())[index]
        lines: list[Series] = []
        latest = []
        for which, (curve, colour) in enumerate(zip(curves, COLOURS, strict=False)):
            x, y = curve[:, 0], curve[:, 1 + index]
            if margins is not None:
                faint = "#" + "".join(f"{int(colour[i : i + 2], 16) // 2:02x}" for i in (1, 3, 5))
                lines[:0] = [
                    Series(x, y + side * margins[which, :, index], faint) for side in (-1, 1)
                ]
            lines.append(Series(x, y, colour))
            if len(y) and not np.isnan(y[-1]):
                latest.append((f" {number(y[-1], 5)}", colour))
        heading = Content.assemble((title + " ", "bold"), *latest)
        self.query_one(f"#{measure}", Chart).draw(heading, lines, trim=index < 2)
