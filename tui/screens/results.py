"""Results: how a race ended, and what to do with it."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Footer, Static

from agents.racing.messages import Finished
from agents.racing.records import teaching_laps
from agents.racing.results import RESULT_COLUMNS, league_lines, own_result, result_rows
from agents.runs.new_run import create_run
from tui.game.playback import Playback
from tui.screens.page import Page
from tui.widgets.bars import TitleBar
from tui.widgets.table import Table
from tui.widgets.track_view import TrackView


class Results(Page):
    HELP = """
    Resets count the times that a car was put back on the road. A car is out if it is still racing
    at twice the winner's time, and at least half a minute after it.

    Teach starts the Garage's model by copying your clean laps of this track. Then it trains as
    usual, and soon drives better than its teacher.
    """
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("r,enter", "again", "Race again", tooltip="Race again"),
        Binding("p", "replay", "Replay", tooltip="Watch it again, and save it as a GIF"),
        Binding("b", "records", "Records", tooltip="See this track's leaderboard"),
        Binding("t", "teach", "Teach a car", tooltip="Train a car that starts from your laps"),
    ]

    def __init__(
        self, finished: Finished, verdict: Content | None = None, came_from: Page | None = None
    ) -> None:
        """`came_from` is the page that it was driven on, which lies under this one."""
        super().__init__()
        self.finished, self._verdict, self._came_from = finished, verdict, came_from

    def compose(self) -> ComposeResult:
        yield TitleBar("Results")
        yield Table(RESULT_COLUMNS)
        yield Static(Content("\n").join(self._notes()), id="notes")
        yield TrackView(self.finished.plan.track)
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        plan, results = self.finished.plan, self.finished.results
        self.query_one(TitleBar).set(f"· {plan.board} · {plan.laps} lap{'s' * (plan.laps > 1)}")
        colours = Playback(self.finished).colours
        rows: list[tuple[str | Text, ...]] = [
            (
                Text.assemble(f"{place} ", ("■", f"rgb{colours[result.grid]}".replace(" ", ""))),
                *cells,
            )
            for result, (place, *cells) in zip(results, result_rows(results), strict=True)
        ]
        self.query_one(Table).fill(rows, bold=[result.grid == plan.player for result in results])

    def _notes(self) -> list[Content]:
        plan, results = self.finished.plan, self.finished.results
        own = own_result(plan, results)
        laps = "  ".join(f"{seconds:.2f}" for seconds in own.lap_s) or "none"
        notes = [Content.assemble((f"{own.name}, laps: ", "$secondary"), laps)]
        if self._verdict:
            notes += [Content(), self._verdict]
        elif lines := league_lines(plan, results):
            notes += [Content(), *map(Content, lines)]
        return notes

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._came_from is not None or action not in ("again", "teach")

    def action_again(self) -> None:
        self.app.pop_screen()

    def action_back(self) -> None:
        self.app.pop_screen()
        if self._came_from:
            self.app.pop_screen()

    def action_replay(self) -> None:
        from tui.screens.replay import Replay

        self.app.push_screen(Replay(self.finished))

    def action_records(self) -> None:
        from tui.screens.records import Records

        self.app.push_screen(Records(self.finished.plan.board))

    def action_teach(self) -> None:
        from tui.screens.train import Train

        plan = self.finished.plan
        assert plan.player is not None
        run = create_run(
            self.bench.model,
            [plan.track],
            car=(plan.car_name, plan.car),
            overrides={"reverse_direction": plan.is_reversed},
            lessons=teaching_laps(plan.board, plan.entrants[plan.player].name),
        )
        self.app.push_screen(Train(run))
