"""Edit the function that replaces a grid world's rewards."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Footer

from agents.tabular.lab import Lab
from agents.tabular.snippet import starting_snippet, with_snippet
from sim.grid.world import World
from sim.usercode.faults import SNIPPET_FILE, RewardError
from sim.usercode.source import decode
from tracks.errors import InputError
from tracks.storage import data_home, read_file, write_edited
from tui.screens.editor import Editor
from tui.widgets.bars import TitleBar
from tui.widgets.code_editor import CodeEditor, describe


class EditSnippet(Editor):
    HELP = """
    The function is called once for each transition, in a process of its own, and the world is
    solved again with the results. It is saved, and offered here the next time that you edit this
    world's reward.
    """
    AUTO_FOCUS = "CodeArea"
    BINDINGS = [
        Binding("escape", "back", "Back", priority=True),
        Binding("ctrl+s", "use", "Save and use", tooltip="Use these rewards"),
        Binding("ctrl+r", "restore", "World's own", tooltip="Go back to the world's own rewards"),
    ]

    def __init__(self, lab: Lab, plain: Callable[[], World], use: Callable[[Lab], None]) -> None:
        super().__init__(f"the reward of {lab.world.name} in the grid lab")
        self._lab, self._plain, self._use = lab, plain, use
        self._file: Path = data_home() / "snippets" / f"{lab.world.name}.py"
        self._opened = read_file(self._file) if self._file.exists() else b""
        saved = decode(self._file, self._opened)
        self._saved = saved or lab.world.snippet or starting_snippet(lab.world)
        self._editor = CodeEditor(self._saved, SNIPPET_FILE)

    def compose(self) -> ComposeResult:
        yield TitleBar("Reward")
        yield self._editor
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.query_one(TitleBar).set(f"· {self._file}")

    def edits(self) -> str:
        return self._editor.area.text

    def restore(self, edits: str) -> None:
        self._editor.replace(edits)

    @property
    def has_unsaved_edits(self) -> bool:
        return self._editor.area.text != self._saved

    def save_edits(self) -> bool:
        text = self._editor.area.text
        self.app.tell_of_copies(write_edited(self._file, text.encode(), self._opened))
        self._saved, self._opened = text, text.encode()
        return True

    def action_use(self) -> None:
        if self.save_edits():
            self.run_worker(self._solve(self._saved), exclusive=True)

    def action_restore(self) -> None:
        self.after_settling_edits(lambda: self.run_worker(self._solve(""), exclusive=True))

    async def _solve(self, code: str) -> None:
        self._editor.show_findings(Content("Tabulating and solving…"))
        try:
            world = await asyncio.to_thread(self._plain)
            if code:
                world, printed = await asyncio.to_thread(with_snippet, world, code, self.app.keep)
                if printed:
                    self.notify("\n".join(printed[-5:]), title="The reward printed", markup=False)
            lab = await asyncio.to_thread(Lab, world, self._lab.contenders)
        except RewardError as error:
            self._editor.show_findings(describe(error.fault, "$error"), error.fault, jump=True)
        except InputError as error:
            self._editor.show_findings(Content.styled(str(error), "$error"))
        else:
            self._use(lab)
            if self.is_active and not (code and self.has_unsaved_edits):
                self.app.pop_screen()
