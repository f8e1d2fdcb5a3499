"""A challenge in a grid world: watch one learner, then hear how a hundred did."""

import asyncio
from typing import Any

from textual.app import ComposeResult
from textual.content import Content

from agents.career import grid_attempts
from agents.career.tasks import Challenge, GridWorld
from agents.tabular.lab import Lab
from sim.grid.library import load_world
from tracks.errors import InputError
from tui.career.workshop import Workshop
from tui.lab.board import Board
from tui.lab.painting import Painting, method_painting
from tui.screens.page import FRAME_SECONDS
from tui.widgets.bars import gauge

SHOW_SECONDS = 5.0
"""The learner starts at a walk, and hurries so as to spend its steps in this long."""


class GridChallenge(Workshop):
    def __init__(self, challenge: Challenge, task: GridWorld) -> None:
        super().__init__(challenge, task)
        self._grid_task, self._world, self._board = task, load_world(task.world), Board()
        self._painting = Painting(list(self._world.tiles))

    def beside(self) -> ComposeResult:
        yield self._board.add_class("panel")

    def on_board_resized(self) -> None:
        shape = len(self._world.tiles), len(self._world.tiles[0])
        self._board.draw(shape, self._painting, None, (0, 0), zoom=False)

    def attempt(self, work: Any) -> None:
        self.say(Content("Getting ready…"))
        self.run_worker(self._learn(work), exclusive=True)

    async def _learn(self, work: Any) -> None:
        task, frames = self._grid_task, round(SHOW_SECONDS / FRAME_SECONDS)
        try:
            lab = await asyncio.to_thread(grid_attempts.set_up, task, work, self.app.keep)
            score = await asyncio.to_thread(grid_attempts.score, task, lab)
        except InputError as error:
            self.fail(error)
            return
        for frame in range(1, frames + 1):
            self._show(lab, round(task.steps * (frame / frames) ** 3))
            await asyncio.sleep(FRAME_SECONDS)
        self.conclude(score)

    def _show(self, lab: Lab, steps: int) -> None:
        method = lab.methods[0]
        lab.advance(steps - method.steps)
        self._painting = method_painting(method, "values", 0)
        self.on_board_resized()
        news = f" {steps:,} moves. One of {grid_attempts.LEARNERS} learners; arrows are its plan."
        self.say(gauge(steps / self._grid_task.steps, 12, "$accent") + news)
