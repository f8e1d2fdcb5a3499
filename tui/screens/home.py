"""Home: a recorded lap, and one key to everywhere."""

import time
from functools import partial
from pathlib import Path

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Button, Footer

from sim.race.rules import STEPS_PER_SECOND
from sim.render import palette
from sim.render.chase import Chase
from sim.render.logo import stamp_logo
from sim.render.scene import Scene, lapping
from tracks.library import DEFAULT_TRACK, load_track
from tui.screens.page import FRAME_SECONDS, Page
from tui.widgets.bars import Readout
from tui.widgets.track_view import TrackView

LAB_MENU = (
    ("t", "train", "Train", "Watch the model learn the track"),
    ("g", "garage", "Garage", "Edit the actions, the reward and the settings"),
    ("r", "runs", "Runs", "See which run came from which, and analyse them"),
    ("l", "lab", "Grid lab", "Watch tabular methods learn, one update at a time"),
    ("c", "tracks", "Circuits", "Choose, fetch or generate a track"),
)
GAME_MENU = (
    ("d", "drive", "Drive", "Take the wheel yourself"),
    ("v", "race", "Versus", "Race against bots, your ghost and your models"),
    ("p", "career", "Career", "Play twelve challenges, from driving to teaching"),
    ("b", "records", "Records", "See the best times of people and models"),
    ("e", "draw", "Draw", "Draw a circuit of your own"),
)
PACK = ((19, palette.SWARM[3]), (12, palette.SWARM[1]), (6, palette.SWARM[0]), (0, palette.HERO))
"""How many steps ahead each car runs, on the one recorded lap."""


class Home(Page, inherit_bindings=False):
    HELP = """
    Press t to watch a car teach itself the track. It starts knowing nothing, and is paid by a
    reward function, a few lines of Python that you can change in the Garage.

    New to all this? Press p. The career starts with you at the wheel, and explains the rest.

    The lap behind the menu was driven by our generalist, which had never seen this track.
    """
    BINDINGS = [
        *(
            Binding(key, f"app.go('{place}')", label, tooltip=why, show=False)
            for key, place, label, why in (*LAB_MENU, *GAME_MENU)
        ),
        Binding("u", "app.go('resume')", "Resume", tooltip="Carry on the latest training"),
        Binding("s", "app.go('compare')", "Compare", tooltip="Compare rewards over several seeds"),
        Binding("n", "app.go('line')", "Line", tooltip="Work out the track's racing line"),
        Binding("a", "app.open_logs", "Logs", tooltip="Open DeepRacer's logs, or a run"),
        Binding("q", "app.quit", "Quit"),
        Binding("right,down,tab", "app.focus_next", show=False),
        Binding("left,up,shift+tab", "app.focus_previous", show=False),
    ]

    def compose(self) -> ComposeResult:
        camera = partial(Chase, horizon=0.38, minimap=False)
        yield TrackView(load_track(DEFAULT_TRACK), [camera], overlay=stamp_logo)
        for menu in LAB_MENU, GAME_MENU:
            with Horizontal(classes="menu"):
                for key, place, label, _ in menu:
                    text = Content.assemble((key, "bold $accent"), f" {label}")
                    yield Button(text, action=f"app.go('{place}')", compact=True)
        yield Readout(id="chosen")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._lap = np.loadtxt(Path(__file__).parents[1] / "data" / "home_lap.csv", delimiter=",")
        self._started = time.monotonic()
        self._draw()
        self.set_interval(FRAME_SECONDS, self._draw)

    def on_screen_resume(self) -> None:
        model, track = self.bench.model, self.bench.track
        self.query_one("#chosen", Readout).show(
            Content.assemble(
                (model.name, "bold $foreground"),
                " on ",
                (track.name, "bold $foreground"),
                f" · {track.length:.0f} m · {track.difficulty} · car {model.car}",
            )
        )

    def _draw(self) -> None:
        if not self.is_active:
            return
        step = (time.monotonic() - self._started) * STEPS_PER_SECOND
        cars = [lapping(self._lap, step + lead, colour) for lead, colour in PACK]
        self.query_one(TrackView).draw(Scene(cars))
