"""Results go to stdout; progress, warnings and errors go to stderr."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn, TypeVar

if TYPE_CHECKING:
    from agents.processes.job import Job

Result = TypeVar("Result")
PLAIN_PROGRESS_SECONDS = 2.0


def report(as_json: bool, facts: Mapping[str, object], text: str) -> None:
    print(json.dumps(facts, allow_nan=False) if as_json else text)


def warn(text: str) -> None:
    print(text, file=sys.stderr)


def fail(message: str) -> NoReturn:
    warn(f"Error: {message}")
    if "--json" in sys.argv:
        print(json.dumps({"ok": False, "errors": [message], "warnings": []}))
    sys.exit(2)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in (header, *rows))


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float | None], None]]:
    """A function that shows a text and a share done: as a bar or, in a log, a line at times."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    console = Console(stderr=True)
    columns = BarColumn(16), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=5)
    task, next_line = bar.add_task("", total=1), time.monotonic() + PLAIN_PROGRESS_SECONDS

    def show(text: str, share: float | None) -> None:
        nonlocal next_line
        bar.update(task, description=text, completed=share)
        if not console.is_terminal and time.monotonic() >= next_line:
            next_line = time.monotonic() + PLAIN_PROGRESS_SECONDS
            warn(f"{min(share or 0, 1):4.0%} {text}")

    if console.is_terminal:
        with bar:
            yield show
    else:
        yield show


def follow(job: "Job", kind: type[Result]) -> Result:
    """Show a job's progress until it sends its result."""
    from agents.processes.news import Preparing
    from agents.racing.messages import Unrecorded

    def tell(message: object) -> None:
        if isinstance(message, Preparing):
            show(*message)
        elif isinstance(message, Unrecorded):
            warn(f"Note: {message}")

    with job, progress_bar() as show:
        return job.result(kind, tell)
