"""True key-down and key-up, in terminals that speak the kitty keyboard protocol.

Textual has no release events, and its parser raises on one. This extends that private parser,
which is why Textual's version is pinned.
"""

import re
import sys
from collections.abc import Iterable

from textual import events
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.keys import Keys

_EVENT_TYPE = re.compile(r"(\x1b\[[\d:]*;\d*):([123])([\d:;]*[u~A-Z])")
_RELEASE = "3"
_TEXTUALS_FLAGS, _REPORT_EVENT_TYPES = 25, 2

held: set[str] = set()
"""Written by the input thread. Releases sent as messages could overtake their presses."""
releases_seen = False


class ReleaseParser(XTermParser):
    def _sequence_to_key_events(self, sequence: str, alt: bool = False) -> Iterable[events.Key]:
        global releases_seen
        typed = _EVENT_TYPE.fullmatch(sequence)
        plain = typed[1] + typed[3] if typed else sequence
        keys = list(super()._sequence_to_key_events(plain, alt))
        names = {
            key.key.rpartition("+")[2].lower() for key in keys
        }  # whatever shift has done since
        if typed and typed[2] == _RELEASE:
            releases_seen = True
            held.difference_update(names)
            return [events.Key(Keys.Ignore, sequence)]
        if plain.startswith("\x1b["):
            held.update(names)
        return keys


def install() -> None:
    if sys.platform != "win32":
        from textual.drivers import linux_driver  # macOS uses it too

        vars(linux_driver)["XTermParser"] = ReleaseParser


def report_releases(app: App[None], wanted: bool) -> None:
    """Other terminals ignore the request."""
    held.clear()
    if app._driver and sys.platform != "win32":
        app._driver.write(f"\x1b[={_TEXTUALS_FLAGS + _REPORT_EVENT_TYPES * wanted}u")
