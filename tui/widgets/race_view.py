"""A race's picture, with the order of the cars beside it."""

from functools import cache

from textual.app import ComposeResult
from textual.color import Color
from textual.containers import Horizontal
from textual.content import Content
from textual.style import Style

from agents.racing.plan import Ghost
from sim.render.lettering import Line
from sim.render.palette import FAINT, Colour
from tui.game.viewing import Viewing
from tui.widgets.bars import Readout
from tui.widgets.track_view import TrackView

TOWER_FRAMES = 8
"""The order is worked out once in so many."""


@cache
def _style(colour: Colour) -> Style:
    return Style(foreground=Color(*colour), bold=colour != FAINT)


def content_of(line: Line) -> Content:
    return Content.assemble(*((text, _style(colour)) for text, colour in line))


def shortened(name: str, width: int) -> str:
    """A checkpoint's name keeps its last word, which tells it from the others."""
    start, space, last = name.rpartition(" ")
    end = (space + last)[-(width // 2) - 1 :] if space else ""
    kept = Content(start or name).truncate(width - Content(end).cell_length, ellipsis=True)
    return (
        (Content(name) if Content(name).cell_length <= width else kept + end)
        .truncate(width, pad=True)
        .plain
    )


class RaceView(Horizontal):
    def __init__(self) -> None:
        super().__init__()
        self._tower, self._picture = Readout(id="tower"), TrackView(None)
        self._frames = 0

    def compose(self) -> ComposeResult:
        yield self._tower
        yield self._picture

    def draw(self, viewing: Viewing, seconds: float) -> None:
        self._tower.display = sum(not isinstance(who, Ghost) for who in viewing.entrants) > 1
        self._picture.track, self._picture.camera = viewing.plan.track, viewing.camera
        self._picture.draw(viewing.scene(seconds))
        self._frames += 1
        if self._frames % TOWER_FRAMES == 2:
            room = max(self._tower.size.width - 9, 4)
            lines = [
                [
                    (f"{place} ", FAINT),
                    mark,
                    (f" {shortened(name, room)}", tone),
                    (f"{gap[:5]:>5}", FAINT),
                ]
                for (place, _), mark, (name, tone), (gap, _) in viewing.tower()
            ]
            self._tower.show(Content("\n\n").join(map(content_of, lines)))
