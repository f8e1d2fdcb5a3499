"""Runs: which came from which, what each changed, and how it did."""

from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import DataTable, Footer, Static

from agents.runs import lineage
from agents.runs.lineage import RESULT_NAMES, Branch, results_of
from agents.runs.new_run import create_run
from agents.runs.run import Run
from tracks.errors import InputError
from tui.screens.dialogs import Ask
from tui.screens.page import Page
from tui.widgets.bars import TitleBar

DIFF_STYLES = {"+": "$success", "-": "$error", "@": "$secondary", "=": "bold $accent"}
MOST_DIFF_LINES = 400


class Runs(Page):
    HELP = """
    Each run stands below the one that it came from. Underneath is what it changed from that one,
    or from the run that you have marked. Enter analyses it, overlaid on any marked run.

    "Since" counts the iterations since its best checkpoint. A clone is a whole copy, to carry on
    another way. From starts the Garage's model from this run's best weights, even if its actions
    have changed.
    """
    AUTO_FOCUS = "DataTable"
    BINDINGS = [
        Binding("a", "analyse", "Analyse", tooltip="Analyse this run"),
        Binding("t", "resume", "Train", tooltip="Carry on training it"),
        Binding("f", "branch", "From", False, tooltip="Train the Garage's model from its weights"),
        Binding("m", "mark", "Mark", tooltip="Mark it, to compare the others with"),
        Binding("n", "rename", "Name", tooltip="Rename it"),
        Binding("c", "clone", "Clone", tooltip="Make a whole copy of it"),
        Binding("x,delete", "delete", "Delete", tooltip="Delete it, after asking"),
        Binding("o", "app.open_logs", "Logs", tooltip="Analyse DeepRacer's logs"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._table: DataTable[Text] = DataTable(cursor_type="row")
        self._branches: list[Branch] = []
        self._marked: Run | None = None

    def compose(self) -> ComposeResult:
        yield TitleBar("Runs")
        yield self._table
        yield VerticalScroll(Static(id="changes"), classes="panel")
        yield Footer(compact=True, show_command_palette=False)

    def on_screen_resume(self) -> None:
        self._list()

    def on_resize(self) -> None:  # type: ignore[override]
        self._fill()

    def _list(self, chosen: Run | None = None) -> None:
        chosen = chosen or self._run
        self._branches, problems = lineage.family_tree()
        count = len(self._branches)
        trouble = f"{len(problems)} could not be opened: see `hairpin runs`" if problems else ""
        self.query_one(TitleBar).set(f"· {count}", Content.styled(trouble, "$warning"))
        folders = [branch.run.folder for branch in self._branches]
        self._fill(folders.index(chosen.folder) if chosen and chosen.folder in folders else None)

    def _fill(self, row: int | None = None) -> None:
        table, row = self._table, self._table.cursor_row if row is None else row
        results = [results_of(branch.run) for branch in self._branches]
        widths = [
            min(max(map(len, column)), 18) for column in zip(RESULT_NAMES, *results, strict=True)
        ]
        widths.insert(0, min(max(self.size.width - sum(widths) - 2 * len(widths) - 3, 12), 60))
        table.clear(columns=True)
        for name, width in zip(("Run", *RESULT_NAMES), widths, strict=True):
            table.add_column(name, width=width)
        for (run, _, twigs), cells in zip(self._branches, results, strict=True):
            mark = "◆ " if self._marked and run.folder == self._marked.folder else ""
            texts = twigs + mark + run.name, *cells
            table.add_row(*(Text(text, no_wrap=True, overflow="ellipsis") for text in texts))
        table.move_cursor(row=min(row, len(results) - 1))
        self.refresh_bindings()
        self._show_changes()

    @property
    def _branch(self) -> Branch | None:
        return next(iter(self._branches[max(self._table.cursor_row, 0) :]), None)

    @property
    def _run(self) -> Run | None:
        return self._branch.run if self._branch else None

    @property
    def _other_marked(self) -> Run | None:
        run, marked = self._run, self._marked
        return marked if run and marked and marked.folder != run.folder else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._branches) or action == "back"

    def on_data_table_row_highlighted(self) -> None:
        self._show_changes()

    async def on_data_table_row_selected(self) -> None:
        await self.run_action("analyse")

    def _show_changes(self) -> None:
        lines = [Content("There are no runs yet. Train one, or press o to open DeepRacer's logs.")]
        title = ""
        if branch := self._branch:
            run, old = branch.run, self._other_marked or branch.parent
            title = f"Changes from {old.name}" if old else run.name
            lines = [
                Content.styled(str(run.folder), "$secondary"),
                Content(str(run.record.standing)),
            ]
            if old:
                before, after = (results_of(each)[2] for each in (old, run))
                lines.append(Content.assemble(f"Best: {before} → ", (after, "bold")))
                lines += _diff(old, run)
            elif run.record.started_from:
                lines.append(Content(f"It came from {run.record.started_from}, which is gone."))
        self.query_one(".panel").border_title = Content(title)
        self.query_one("#changes", Static).update(Content("\n").join(lines))

    @property
    def _chosen(self) -> Run:
        """For the actions, which are off while there is none."""
        assert self._run
        return self._run

    def action_analyse(self) -> None:
        from tui.screens.analyse import Analyse

        others: list[Path] = [marked.folder] if (marked := self._other_marked) else []
        self.app.push_screen(Analyse(None, self._chosen.folder, *others))

    def action_resume(self) -> None:
        from tui.screens.train import Train

        self.app.push_screen(Train(self._chosen, is_bench_model=False))

    def action_branch(self) -> None:
        from tui.screens.train import Train

        run = self._chosen
        self.app.push_screen(Train(create_run(self.bench.model, run.tracks, start_from=run)))

    def action_mark(self) -> None:
        self._marked = self._run if self._other_marked or not self._marked else None
        self._fill()

    def action_rename(self) -> None:
        run = self._chosen
        self.app.push_screen(Ask("Its name", lambda name: lineage.rename(run, name), run.name))

    def action_clone(self) -> None:
        self._list(lineage.clone(self._chosen))

    def action_delete(self) -> None:
        def answered(choice: str) -> None:
            if choice == "Delete":
                self._marked = self._other_marked
                lineage.delete(run)
                self._list()

        run = self._chosen
        choices = {"Keep": "", "Delete": "Its weights, episodes and copy of the model, for good"}
        self.app.choose(f"Delete {run.name}?", choices, answered)


def _diff(old: Run, new: Run) -> list[Content]:
    try:
        lines = list(lineage.differences(old, new)) or ["Their files and settings are the same."]
    except InputError as error:
        return [Content.styled(str(error), "$error")]
    if len(lines) > MOST_DIFF_LINES:
        lines[MOST_DIFF_LINES:] = ["@ `hairpin runs diff` shows the rest."]
    return [Content.styled(line, DIFF_STYLES.get(line[:1], "")) for line in lines]
