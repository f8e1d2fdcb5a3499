"""The window itself: its frames, its keys and its help."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import SimpleQueue

import pygame

from agents.processes.worker import Channel
from sim.render.lettering import Captions, Line, stamp_captions, stamp_sheet
from sim.render.palette import HERO, TEXT
from sim.render.scene import Scene, Size, View
from tracks.track import Track
from tui.game.viewing import Key
from tui.window.opening import NoDisplay, Opened

SIZE, FRAMES_A_SECOND = (1280, 720), 60
NOT_DISPLAYS = ("offscreen", "dummy")
OWN_KEYS = (
    Key("f11", "fullscreen", "", "Fill the screen, or stop"),
    Key("f1,?", "help", "", "Show these keys, or hide them"),
    Key("escape,q", "close", "", "Close the window"),
)


class Display:
    """The picture has one size, and SDL scales it to the window."""

    def __init__(self, channel: Channel, title: str, keys: Sequence[Key]) -> None:
        """Raises pygame.error if there is nowhere to show it."""
        pygame.display.init()
        if pygame.display.get_driver() in NOT_DISPLAYS:
            raise pygame.error("SDL finds no screen")
        pygame.display.set_caption(f"Hairpin · {title}")
        self._screen = pygame.display.set_mode(SIZE, pygame.SCALED | pygame.RESIZABLE)
        self._keys = [*keys, *OWN_KEYS]
        self._clock, self._view_of = pygame.Clock(), object()
        self._inbox: SimpleQueue[object] = SimpleQueue()
        self.is_open, self.shows_help = True, False
        self.held: set[str] = set()
        self.more_help: list[tuple[str, str]] = []
        channel.listen(self._inbox.put, self._close)

    def _close(self) -> None:
        self.is_open = False

    def messages(self) -> Iterator[object]:
        while not self._inbox.empty():
            yield self._inbox.get()

    def frames(self) -> Iterator[float]:
        """The seconds since the last, for as long as it is open."""
        while self.is_open:
            yield self._clock.tick(FRAMES_A_SECOND) / 1000

    def events(self, act: Callable[[str], object]) -> Iterator[pygame.Event]:
        """Carries out the keys, and passes on every event."""
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                self.is_open = False
            elif event.type == pygame.KEYUP:
                self.held.discard(pygame.key.name(event.key))
            elif event.type == pygame.KEYDOWN:
                self.held.add(name := pygame.key.name(event.key))
                for key in self._keys:
                    if {name, event.unicode} & set(key.names.split(",")):
                        (self._act if key in OWN_KEYS else act)(key.action)
            yield event

    def _act(self, action: str) -> None:
        if action == "fullscreen":
            with suppress(pygame.error):
                pygame.display.toggle_fullscreen()
        elif action == "help" or self.shows_help:
            self.shows_help = not self.shows_help
        else:
            self._close()

    def draw(
        self,
        camera: Callable[[Track, Size], View],
        track: Track,
        scene: Scene | None,
        captions: Captions,
        sheet: Sequence[Line] = (),
    ) -> None:
        if scene:
            if self._view_of != (camera, track):
                self._view, self._view_of = camera(track, SIZE), (camera, track)
            self._screen.blit(self._view.surface(scene))
        else:
            self._screen.fill("black")
        stamp_captions(self._screen, captions)
        if self.shows_help:
            own = [(key.names.replace(",", "  "), key.meaning) for key in self._keys]
            sheet = [[(names, HERO), (meaning, TEXT)] for names, meaning in self.more_help + own]
        if sheet:
            stamp_sheet(self._screen, sheet)
        pygame.display.flip()


def opened(channel: Channel, title: str, keys: Sequence[Key]) -> Display | None:
    """It tells the owner which."""
    try:
        display = Display(channel, title, keys)
    except pygame.error as error:
        channel.send(NoDisplay(str(error)))
        return None
    channel.send(Opened())
    return display
