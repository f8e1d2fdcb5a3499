"""A Python editor, with faults shown on their line."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.geometry import Offset
from textual.timer import Timer
from textual.widgets import Static, TextArea

from sim.usercode.faults import Fault, RewardError
from sim.usercode.source import parse
from tui.sturdy_app import after_refresh

TYPING_PAUSE = 0.4


class CodeArea(TextArea):
    _fault_line: int | None = None

    def mark(self, line: int | None) -> None:
        self._fault_line = line
        self.notify_style_update()  # drops the lines that it has cached
        self.refresh()

    def scroll_cursor_visible(self, center: bool = False, animate: bool = False) -> Offset:
        if self.cursor_location[0] >= self.document.line_count:
            return Offset()  # Textual's undo shortens the text before it moves the cursor
        return super().scroll_cursor_visible(center, animate)

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        if line_index + 1 == self._fault_line:
            line.stylize("underline on #6c1c1c")
        return line


class CodeEditor(Vertical):
    BINDINGS = [
        Binding(
            "ctrl+g", "external", "$EDITOR", False, tooltip="Edit the reward in your own editor"
        ),
    ]

    def __init__(self, text: str, file: str) -> None:
        super().__init__()
        self._file = file
        self.area = CodeArea(
            text,
            language="python",
            theme="css",
            soft_wrap=False,
            tab_behavior="indent",
            show_line_numbers=True,
            compact=True,
            highlight_cursor_line=False,
        )
        self._pending_check: Timer | None = None

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield self.area
            yield from self.beside()
        with VerticalScroll(id="findings"):
            yield Static()

    def beside(self) -> ComposeResult:
        return ()

    def on_mount(self) -> None:
        self._check_syntax()

    def on_text_area_changed(self) -> None:
        if self._pending_check:
            self._pending_check.stop()
        self._pending_check = self.set_timer(TYPING_PAUSE, self._check_syntax)

    def _check_syntax(self) -> None:
        try:
            parse(self._file, self.area.text)
        except RewardError as error:
            self.show_findings(describe(error.fault, "$error"), error.fault)
        else:
            self.show_findings(Content())
            self.parsed()

    def parsed(self) -> None:
        """The user has paused, and the text is Python."""

    def show_findings(self, text: Content, fault: Fault | None = None, jump: bool = False) -> None:
        if self._pending_check:
            self._pending_check.stop()
        self.query_one("#findings").display = bool(text)
        self.query_one("#findings Static", Static).update(text)
        line = fault.line if fault and fault.file == self._file else None
        self.area.mark(line)
        if line and jump:
            row = min(line, self.area.document.line_count) - 1
            after_refresh(self, lambda: self.area.move_cursor((row, 0), center=True))

    def replace(self, text: str) -> None:
        self.area.history.checkpoint()
        self.area.replace(text, (0, 0), self.area.document.end)
        self.area.move_cursor((0, 0))

    def action_external(self) -> None:
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
        editor = editor or ("notepad" if os.name == "nt" else "vi")
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / self._file
            file.write_text(self.area.text, "utf-8")
            problem: Exception | None = None
            try:
                with self.app.suspend():
                    try:  # an error that left this block would leave the app suspended
                        subprocess.run([*shlex.split(editor, posix=os.name != "nt"), file])
                        self.replace(file.read_text("utf-8-sig", errors="replace"))
                    except (OSError, ValueError) as error:
                        problem = error
            except SuspendNotSupported as error:
                problem = error
        if problem:
            message = f"Could not run {editor}: {problem}. Set $EDITOR to your editor."
            self.notify(message, severity="error", markup=False)


def describe(fault: Fault, style: str) -> Content:
    parts: list[str | tuple[str, str]] = [(f"{fault.place}: ", f"bold {style}"), fault.cause]
    for index, (key, value) in enumerate(fault.shown_params().items()):
        parts += ["  " if index else "\n", (f"{key}=", "$secondary"), value]
    return Content.assemble(*parts)
