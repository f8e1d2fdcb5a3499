"""A run's metrics, for TensorBoard."""

from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from agents.runs.metrics import Metrics
from tracks.errors import InputError


def require_tensorboard() -> None:
    if not find_spec("tensorboard"):
        raise InputError(
            'That needs TensorBoard. In Hairpin\'s folder, run: pip install ".[tensorboard]"'
        )


class TensorBoardLog:
    def __init__(self, folder: Path) -> None:
        require_tensorboard()
        from tensorboard.summary import Writer

        self._writer = Writer(str(folder))

    def add(self, rows: list[Metrics]) -> None:
        for row in rows:
            for name, value in asdict(row).items():
                group, _, rest = name.partition("_")
                tag = f"{group}/{rest}" if group in ("train", "eval") else f"learner/{name}"
                if isinstance(value, float):
                    self._writer.add_scalar(tag, value, row.steps)
            for name, value in row.components.items():
                self._writer.add_scalar(f"reward/{name}", value, row.steps)
        self._writer.flush()
