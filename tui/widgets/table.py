"""A table that fits its width, and whose cells are plain text, whatever they hold."""

from collections.abc import Sequence

from rich.text import Text
from textual.widgets import DataTable


class Table(DataTable[Text]):
    def __init__(self, columns: Sequence[str]) -> None:
        super().__init__(show_cursor=False)
        self._names = [*map(Text, columns)]
        self._rows: list[list[Text]] = []

    def fill(self, rows: Sequence[Sequence[str | Text]], bold: Sequence[bool]) -> None:
        self._rows = [
            [
                Text.assemble(cell, style="bold" * is_bold, no_wrap=True, overflow="ellipsis")
                for cell in row
            ]
            for row, is_bold in zip(rows, bold, strict=True)
        ]
        self.on_resize()

    def on_resize(self) -> None:
        columns = zip(self._names, *self._rows, strict=True)
        widths = [max(cell.cell_len for cell in column) for column in columns]
        for _ in range(sum(widths) + 2 * len(widths) + 1 - max(self.screen.size.width, 60)):
            widths[widths.index(max(widths))] -= 1
        self.clear(columns=True)
        for name, width in zip(self._names, widths, strict=True):
            self.add_column(name, width=width)
        self.add_rows(self._rows)
