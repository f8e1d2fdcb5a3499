"""Line: the racing line of a track, as its settings are turned."""

from collections.abc import Callable
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Footer

from agents.coach.line_files import write_line
from agents.coach.washes import line_wash
from sim.race.cars import CARS
from tracks.racing_line import RacingLine, Recipe, racing_line
from tracks.track import Track
from tui.background import Latest
from tui.screens.dialogs import Ask
from tui.screens.page import Page
from tui.widgets.bars import Readout, TitleBar, gauge
from tui.widgets.track_map import TrackMap

WIDTH_STEP = 0.05
CHOICES = {"method": ("k1999", "min-time"), "speeds": ("grip", "playbook")}


class Line(Page):
    HELP = """
    K1999 evens out the curvature within a band of the road. Min-time then bends that line to suit
    the car. The playbook found a full-width line too hard to learn, and used 60%.

    Grip speeds are the most that the car's tyres, power and brakes allow, on a flying lap.
    The playbook's are 1.5·√radius, looking 0.75 m ahead.

    Export writes a .npy of points, a .csv, a .png, or a .py with a table to paste into a reward.
    """
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding(
            "right,plus,equals_sign",
            "widen(1)",
            "Width",
            key_display="←→",
            tooltip="Change the band's width",
        ),
        Binding("left,minus", "widen(-1)", "Narrower", show=False),
        Binding("m", "turn('method')", "Method", tooltip="K1999, or the least lap time"),
        Binding(
            "s", "turn('speeds')", "Speeds", tooltip="By the car's grip, or the playbook's rule"
        ),
        Binding("c", "car", "Car", tooltip="Try another car"),
        Binding("x", "export", "Export", tooltip="Write the line to a file"),
        Binding("e", "embed", "Embed", tooltip="Put this line into the reward, keeping its logic"),
        Binding("w", "numbers", "Waypoints", show=False, tooltip="Show or hide waypoint numbers"),
    ]

    def __init__(
        self,
        track: Track,
        car: str,
        recipe: Recipe | None = None,
        embed: Callable[[Recipe], None] | None = None,
    ) -> None:
        super().__init__()
        self._track, self._car, self._embed = track, car, embed
        self._recipe = Recipe.model_validate(recipe.model_dump() if recipe else {})
        self.line: RacingLine | None = None
        self._map = TrackMap()

    def compose(self) -> ComposeResult:
        yield TitleBar("Racing line")
        yield self._map
        yield Readout(id="recipe")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._solver = Latest(self, self.app.complain)
        self._map.show(self._track, None)
        self.query_one(TitleBar).set(f"· {self._track.name}", Content("Measuring the car…"))
        self._change()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "embed" or self._embed is not None

    def _change(self, **changes: object) -> None:
        recipe = self._recipe = self._recipe.model_copy(update=changes)
        car = self._car
        self.query_one("#recipe", Readout).show(
            Content.assemble(
                gauge(recipe.width, 20, "$accent"),
                (f" {recipe.width:4.0%}", "bold"),
                f" of the road · {recipe.method} · {recipe.speeds} speeds · car {car}",
            )
        )

        def solve() -> RacingLine:
            from sim.race.limits import limits_of  # numba is slow to import

            return racing_line(self._track, limits_of(CARS[car]), recipe)

        self._solver.run(solve, self._show)

    def _show(self, line: RacingLine) -> None:
        self.line = line
        self._map.show(self._track, line_wash(line))
        self.query_one(TitleBar).set(
            f"· {self._track.name}", Content.styled(line.summary, "$accent")
        )

    def action_widen(self, by: int) -> None:
        self._change(width=round(min(max(self._recipe.width + by * WIDTH_STEP, 0), 1), 6))

    def action_turn(self, name: str) -> None:
        self._change(**{name: CHOICES[name][getattr(self._recipe, name) == CHOICES[name][0]]})

    def action_car(self) -> None:
        names = list(CARS)
        self._car = names[(names.index(self._car) + 1) % len(names)]
        self._change()

    def action_numbers(self) -> None:
        self._map.numbered = not self._map.numbered
        self._map.draw()

    def action_export(self) -> None:
        def write(path: str) -> None:
            assert self.line
            write_line(self.line, file := Path(path).expanduser().absolute())
            self.notify(f"Wrote {file}", markup=False)

        if self.line:
            question = "A new .npy, .csv, .png or .py file"
            self.app.push_screen(Ask(question, write, f"{self._track.name}-line.npy"))

    def action_embed(self) -> None:
        assert self._embed
        self.app.pop_screen()
        self._embed(self._recipe)
