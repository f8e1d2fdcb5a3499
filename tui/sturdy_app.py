"""An app that survives hasty input, a tiny terminal and a failed write."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual._context import active_message_pump
from textual.app import App
from textual.await_complete import AwaitComplete
from textual.color import Color
from textual.css.query import NoMatches
from textual.dom import NoScreen
from textual.errors import NoWidget
from textual.filter import LineFilter
from textual.widget import Widget
from textual.widgets import DataTable, OptionList
from textual.worker import WorkerFailed, get_current_worker

from tracks.errors import InputError, in_words

LEAST_SIZE = (30, 10)
"""Below this, keys would do their harm unseen."""


class _StyleEverything(LineFilter):
    """Textual's NO_COLOR filter crashes on the unstyled segments that textual-plot draws."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style or Style.null()) for text, style, _ in segments]


def _ignore_late_clicks(kind: Any) -> None:
    """Textual crashes on a click on a row that is still drawn, but has gone."""
    on_click = kind._on_click

    async def on_click_in_time(widget: Widget, event: events.Click) -> None:
        with suppress(IndexError):
            await on_click(widget, event)

    kind._on_click = on_click_in_time


_ignore_late_clicks(OptionList)
_ignore_late_clicks(DataTable)


class SturdyApp(App[None]):
    def __init__(self) -> None:
        super().__init__()
        self._first_filters = [_StyleEverything()] if self.no_color else []

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*self._first_filters, *super().get_line_filters()]

    def complain(self, error: object) -> None:
        self.notify(in_words(error), severity="error", timeout=12, markup=False)

    @contextmanager
    def complaining(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            self.complain(error)

    async def run_action(
        self, action: Any, default_namespace: Any = None, namespaces: Any = None
    ) -> bool:
        """So no key's action need catch bad input or a full disk."""
        with self.complaining():
            try:
                return await super().run_action(action, default_namespace, namespaces)
            except LookupError:  # in a list that is not laid out yet, or a text that has changed
                if not re.search("page_(up|down)|copy_text", str(action)):
                    raise
        return True

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent) and not self.screen_stack:
            return  # it is on its way out
        is_pressed = isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded
        if is_pressed and (self.size.width < LEAST_SIZE[0] or self.size.height < LEAST_SIZE[1]):
            self.clear_notifications()
            self.notify("Enlarge the terminal.", severity="warning")
            if isinstance(event, events.Key) and event.key == "ctrl+q":
                self.exit()  # any unsaved edits are kept as drafts
        elif not (isinstance(event, events.MouseEvent) and self._is_on_a_removed_widget(event)):
            await super().on_event(event)

    def _is_on_a_removed_widget(self, event: events.MouseEvent) -> bool:
        with suppress(NoWidget):
            return not self.get_widget_at(event.screen_x, event.screen_y)[0].is_attached
        return False

    def pop_screen(self) -> AwaitComplete:
        """A second Enter, close behind the first, must not close the screen under a dialog."""
        is_stale = _is_closed(active_message_pump.get(self))
        return AwaitComplete() if is_stale else super().pop_screen()

    def _handle_exception(self, error: Exception) -> None:
        """What a closed screen had still to do finds its widgets gone, and no longer matters."""
        cause: BaseException = error
        owner = active_message_pump.get(self)
        if isinstance(error, WorkerFailed):
            cause, owner = error.error, get_current_worker().node
        if not (isinstance(cause, NoMatches | NoScreen) and _is_closed(owner)):
            super()._handle_exception(error)


def after_refresh(widget: Widget, callback: Callable[..., object], *arguments: object) -> None:
    """Textual's own calls back even if the widget's screen has closed meanwhile."""
    widget.call_after_refresh(lambda: None if _is_closed(widget) else callback(*arguments))


def _is_closed(node: object) -> bool:
    return isinstance(node, Widget) and not {*node.ancestors_with_self} & {*node.app.screen_stack}
