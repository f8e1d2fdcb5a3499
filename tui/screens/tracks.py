"""Tracks: preview and choose one, or add another."""

import asyncio
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Footer, Input, OptionList, Static
from textual.widgets.option_list import Option

from sim.render.scene import Scene
from tracks.errors import InputError
from tracks.generator import ENDLESS, generate
from tracks.library import added_files, fetch_track, import_track, load_track, own_circuits
from tracks.public import catalog
from tracks.track import DIFFICULTIES, Track
from tui.screens.dialogs import Ask
from tui.screens.page import Page
from tui.widgets.bars import TitleBar
from tui.widgets.track_view import TrackView

ENDLESS_ABOUT = "Train here on ever new circuits, for a car that can drive any. This is one."


class Tracks(Page):
    HELP = """
    Enter chooses a track for Train and Drive. A public DeepRacer track is downloaded first, and
    checked against its sum. Import takes a DeepRacer .npy, or a TUM or F1TENTH .csv.

    Difficulty grows with the number and tightness of the corners, and falls with the width.
    """
    AUTO_FOCUS = "OptionList"
    BINDINGS = [
        Binding("t", "choose('train')", "Train", tooltip="Train on this track"),
        Binding("d", "choose('drive')", "Drive", tooltip="Drive this track"),
        Binding("n", "choose('line')", "Line", tooltip="Work out its racing line"),
        Binding("g", "generate", "Generate", tooltip="Make a random circuit"),
        Binding("i", "import", "Import", tooltip="Add a track from a file"),
        Binding("slash", "focus_on('#filter')", "Filter", tooltip="Filter the list by name"),
        Binding("down", "focus_on('#names')", show=False),
    ]

    def compose(self) -> ComposeResult:
        yield TitleBar("Tracks")
        with Horizontal():
            with Vertical(id="list"):
                yield Input(placeholder="/ filter", id="filter", compact=True)
                yield OptionList(id="names", compact=True)
            with Vertical(id="preview"):
                yield TrackView(None)
                yield Static(id="absent", markup=False)
                yield Static(id="facts")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._unlisted: dict[str, Track] = {}
        """Generated circuits, and a track that was opened by its path."""
        chosen = self.bench.track
        if chosen.name.casefold() not in {ENDLESS, *own_circuits(), *added_files()}:
            self._unlisted[chosen.name] = chosen
        self.query_one(TitleBar).set("· enter chooses")
        self._list(chosen.name)

    def _list(self, highlight: str | None = None) -> None:
        added = added_files()
        groups: dict[str, dict[str, float | None]] = {
            "Hairpin's circuits": {track.name: track.length for track in own_circuits().values()},
            "Endless": {ENDLESS: None},
            "Yours": {name: track.length for name, track in self._unlisted.items()}
            | {f.stem: None for key, f in added.items() if key not in own_circuits()},
            "DeepRacer, to download": {
                track.name: track.length_m for key, track in catalog().items() if key not in added
            },
        }
        wanted, options = self.query_one(Input).value.strip().casefold(), []
        for heading, lengths in groups.items():
            if names := [name for name in lengths if wanted in name.casefold()]:
                options.append(Option(Content.styled(heading, "bold $secondary"), disabled=True))
            for name in names:
                label = Content(f" {name}").truncate(23, ellipsis=True, pad=True)
                length = f"{lengths[name]:4.0f} m" if lengths[name] else ""
                options.append(Option(label + length, id=f"{heading}/{name}"))
        picker = self.query_one(OptionList).set_options(options)
        found = (i for i, option in enumerate(options) if _name(option) == highlight)
        picker.highlighted = next(found, 1 if options else None)

    def _load(self, name: str) -> Track:
        return self._unlisted.get(name) or load_track(name)

    def _is_remote(self, name: str) -> bool:
        is_here = name in self._unlisted or name.casefold() in added_files()
        return name.casefold() in catalog() and not is_here

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        name = _name(event.option)
        if self._is_remote(name):
            length = catalog()[name.casefold()].length_m
            self._show_absent(
                name, f"A public DeepRacer track of {length:.1f} m.\nEnter downloads it."
            )
            return
        try:
            track = self._load(name)
        except InputError as error:
            self._show_absent(name, str(error))
            return
        self.remove_class("absent")
        level = DIFFICULTIES.index(track.difficulty) + 1
        self.query_one("#facts", Static).update(
            Content.assemble(
                (track.name, "bold"),
                ("  " + "◆" * level + "◇" * (len(DIFFICULTIES) - level), "$accent"),
                f"\n{ENDLESS_ABOUT if track.is_endless else track.summary}",
                (f"\n{track.note}" if track.note else "", "$warning"),
            )
        )
        view = self.query_one(TrackView)
        view.track = track
        view.draw(Scene())

    def _show_absent(self, name: str, why: str) -> None:
        self.add_class("absent")
        self.query_one("#absent", Static).update(why)
        self.query_one("#facts", Static).update(Content.styled(name, "bold"))

    async def on_option_list_option_selected(self) -> None:
        await self.run_action("choose")

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input.has_focus:
            self._list()

    def on_input_submitted(self) -> None:
        self.query_one(OptionList).focus()

    def action_focus_on(self, selector: str) -> None:
        self.set_focus(self.query_one(selector))

    def action_choose(self, then: str | None = None) -> None:
        if not (option := self.query_one(OptionList).highlighted_option):
            return
        name = _name(option)
        if self._is_remote(name):
            self._show_absent(name, "Downloading…")
            self.run_worker(self._download(name), exclusive=True)
            return
        self.bench.track = self._load(name)
        self.app.pop_screen()
        if then:
            self.app.call_later(self.app.action_go, then)

    async def _download(self, name: str) -> None:
        try:
            await asyncio.to_thread(fetch_track, name)
        except (InputError, OSError) as error:
            self._show_absent(name, str(error))
        else:
            self._list(name)

    def _reveal(self, track: Track) -> None:
        self.query_one(Input).clear()
        self._list(track.name)

    def action_generate(self) -> None:
        track = generate()
        self._unlisted[track.name] = track
        self._reveal(track)

    def action_import(self) -> None:
        def accept(path: str) -> None:
            self._reveal(import_track(Path(path).expanduser()))

        self.app.push_screen(Ask("The path of a .npy or .csv track", accept))


def _name(option: Option) -> str:
    return (option.id or "").partition("/")[2]
