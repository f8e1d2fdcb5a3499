"""Records: a leaderboard for each track and car."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Footer, Static

from agents.racing.league import league_race
from agents.racing.plan import Board, Player
from agents.racing.records import ENTRY_COLUMNS, boards, entry_rows, leaderboard
from tracks.errors import InputError
from tui.screens.page import Page
from tui.widgets.bars import TitleBar
from tui.widgets.table import Table


class Records(Page):
    HELP = """
    People and models stand on one board for each track, direction and car. Every race without
    collisions, boxes or slow traffic counts: its best lap, and the total of its first three.
    A person has a line for each set of assists, and a run has one for all its checkpoints.

    To enter a model, race it: v on Home, d in Train, or `hairpin race RUN`.
    """
    BINDINGS = [
        Binding(
            "right",
            "turn(1)",
            "Board",
            key_display="←→",
            priority=True,
            tooltip="Show the next board",
        ),
        Binding("left", "turn(-1)", show=False, priority=True),
        Binding("l", "list", "List", tooltip="Choose from all the boards"),
    ]

    def __init__(self, board: Board) -> None:
        super().__init__()
        self._board, self._boards = board, [board]

    def compose(self) -> ComposeResult:
        yield TitleBar("Records")
        yield Table(ENTRY_COLUMNS)
        yield Static(id="notes")
        yield Footer(compact=True)

    def on_screen_resume(self) -> None:
        board = self._board
        try:
            others, entries = boards(), leaderboard(board)
        except InputError as error:
            self.query_one("#notes", Static).update(Content.styled(str(error), "$error"))
            return
        if all(other.key != board.key for other in others):
            others.insert(0, board)
        self._boards = [board if other.key == board.key else other for other in others]
        place = Content(f"{self._boards.index(board) + 1} of {len(self._boards)}")
        self.query_one(TitleBar).set(f"· {board}", place)
        self.query_one(Table).fill(entry_rows(entries), [e.kind == Player.KIND for e in entries])
        notes = [] if entries else ["No times yet. Drive this track, or race a model on it."]
        if race := league_race(board):
            notes += race.lines(board, *[(e.name, e.total_s) for e in entries[:1]])
        self.query_one("#notes", Static).update(Content("\n".join(notes)))

    def action_turn(self, by: int) -> None:
        self._board = self._boards[(self._boards.index(self._board) + by) % len(self._boards)]
        self.on_screen_resume()

    def action_list(self) -> None:
        named = {f"{place}  {board}": board for place, board in enumerate(self._boards, start=1)}

        def chosen(name: str) -> None:
            self._board = named[name]
            self.on_screen_resume()

        self.app.choose("Board", dict.fromkeys(named, ""), chosen)
