"""A table whose cells are plain text, whatever they hold."""

from collections.abc import Sequence

from rich.text import Text
from textual.widgets import DataTable

MAX_CELL = 30


class Table(DataTable[Text]):
    def __init__(self, columns: Sequence[str]) -> None:
        super().__init__(show_cursor=False)
        self._names = columns

    def fill(self, rows: Sequence[Sequence[str | Text]], bold: Sequence[bool]) -> None:
        self.clear(columns=True).add_columns(*self._names)
        for row, is_bold in zip(rows, bold, strict=True):
            cells = [Text.assemble(cell, style="bold" if is_bold else "") for cell in row]
            for cell in cells:
                cell.truncate(MAX_CELL, overflow="ellipsis")
            self.add_row(*cells)
