"""Lines of text that change often, and the gauges drawn in them."""

from collections.abc import Callable

from textual import events
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static


class Titled(Widget):
    _titles: object = None

    def set_titles(self, title: Content, subtitle: str = "") -> None:
        """Setting a border's title repaints the whole widget, so do it only for a change."""
        if (title.plain, subtitle) != self._titles:
            self._titles = title.plain, subtitle
            self.border_title, self.border_subtitle = title, Content(subtitle) if subtitle else None


class Readout(Static, Titled):
    """Its size is set by the stylesheet, so a new text needs no new layout."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id, markup=False)

    def show(self, text: Content) -> None:
        if not (isinstance(self.content, Content) and text.is_same(self.content)):
            self.update(text, layout=False)


class Scrubber(Readout):
    def __init__(self, go_to: Callable[[float], None]) -> None:
        super().__init__()
        self._go_to = go_to

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._go_to(event.x / max(self.size.width - 1, 1))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self._go_to(event.x / max(self.size.width - 1, 1))


class TitleBar(Readout):
    def __init__(self, place: str) -> None:
        super().__init__()
        self._place = place
        self._parts: tuple[str, Content] = ("", Content())

    def set(self, subject: str, status: Content | None = None) -> None:
        self._parts = subject, status or Content()
        self.on_resize()

    def on_resize(self) -> None:
        subject, status = self._parts
        left = Content.assemble(
            (" HAIRPIN ", "bold $background on $accent"), (f" {self._place} ", "bold"), subject
        )
        room = max(self.size.width - status.cell_length - 2, 1)
        self.show(Content.assemble(left.truncate(room, ellipsis=True, pad=True), " ", status))


def gauge(share: float, width: int, style: str, mark: float | None = None) -> Content:
    """A bar filled from the left, with an optional marker."""
    filled = round(min(max(share, 0), 1) * width)
    cells = [("━", style)] * filled + [("─", "$secondary 50%")] * (width - filled)
    if mark is not None and cells:
        cells[min(max(round(mark * width) - 1, 0), width - 1)] = ("┃", "$foreground")
    return Content.assemble(*cells)


def steering_gauge(share: float, width: int) -> Content:
    """A bar that grows from the middle. Positive is left, as on the car."""
    half = width // 2
    side = gauge(abs(share), half, "$accent")
    rest = gauge(0, half, "")
    if share > 0:
        filled = round(min(share, 1) * half)
        return Content.assemble(side[filled:], side[:filled], "┼", rest)
    return Content.assemble(rest, "┼", side)


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def short(number: float) -> str:
    """In at most six characters: 0.25, 950, 12.5k, 1.9M, 3e+20."""
    for size, unit in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if size * 0.9995 <= abs(number) < size * 999.5:
            return f"{number / size:.3g}{unit}"
    if number == 0 or 0.01 <= abs(number) < 1e3:
        return f"{round(number, 3):.3g}"
    return f"{number:.0e}"
