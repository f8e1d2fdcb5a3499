"""What any worker may say as it works."""

from dataclasses import dataclass
from typing import NamedTuple


class Preparing(NamedTuple):
    stage: str
    share: float


@dataclass(frozen=True)
class Printed:
    lines: list[str]
