"""Work that is too slow for a frame, done off the app's own thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from textual.widget import Widget

from tracks.errors import InputError, in_words

Result = TypeVar("Result")
_THREAD = ThreadPoolExecutor(1)
"""One, so that two pieces of work never import or compile the kernels at once."""


class Latest:
    """Of all that is asked for while it is busy, only the last is done."""

    def __init__(self, owner: Widget, on_error: Callable[[str], object]) -> None:
        self._owner, self._on_error = owner, on_error
        self._waiting: tuple[Callable[[], Any], Callable[[Any], object]] | None = None
        self.is_busy = False

    def run(self, work: Callable[[], Result], then: Callable[[Result], object]) -> None:
        self._waiting = work, then
        if not self.is_busy:
            self.is_busy = True
            self._owner.run_worker(self._drain())

    async def _drain(self) -> None:
        while self._waiting:
            (work, then), self._waiting = self._waiting, None
            try:
                result = await asyncio.wrap_future(_THREAD.submit(work))
            except (InputError, OSError) as error:
                self._on_error(in_words(error))
            else:
                if self._owner.is_attached:
                    then(result)
        self.is_busy = False
