import asyncio
from contextlib import asynccontextmanager

import pytest

from tui.app import HairpinApp
from tui.game import held_keys
from tui.workbench import Workbench


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.press = pilot, pilot.app, pilot.press

    @property
    def screen(self):
        return self.app.screen

    @property
    def place(self):
        return type(self.screen).__name__

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.screen._compositor.render_strips())

    async def until(self, condition):
        """Wait for a text to show, or a function to be true."""
        for _ in range(1000):
            if condition in self.text if isinstance(condition, str) else condition():
                return
            await asyncio.sleep(0.04)
        pytest.fail(f"Never saw {condition}:\n{self.text}")


@pytest.fixture
def open_app(monkeypatch):
    monkeypatch.setattr(held_keys, "releases_seen", False)

    @asynccontextmanager
    async def open_app(model=None, track=None, size=(80, 24)):
        async with HairpinApp(Workbench(model, track)).run_test(
            size=size, notifications=True
        ) as pilot:
            yield User(pilot)

    return open_app
