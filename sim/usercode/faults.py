"""What went wrong in a user's reward, in a form that can cross between processes."""

from dataclasses import dataclass, field
from typing import Any

from tracks.errors import InputError

REWARD_FILE, SNIPPET_FILE = "reward_function.py", "reward.py"


@dataclass(frozen=True)
class Fault:
    cause: str
    file: str = REWARD_FILE
    line: int | None = None
    code: str = ""
    params: dict[str, Any] = field(default_factory=dict)
    """As they were handed to the call that failed. Empty if the file failed as it loaded."""

    @property
    def place(self) -> str:
        line = f", line {self.line}" if self.line else ""
        step = f", at step {self.params['steps']:.0f}" if "steps" in self.params else ""
        return f"{self.file}{line}{step}"

    def shown_params(self) -> dict[str, str]:
        return {key: _brief(value) for key, value in self.params.items()}

    def __str__(self) -> str:
        lines = [f"{self.place}: {self.cause}"]
        if self.code:
            lines.append(f"    {self.code}")
        if self.params:
            pairs = (f"{key}={value}" for key, value in self.shown_params().items())
            lines.append(f"params: {', '.join(pairs)}")
        return "\n".join(lines)


class RewardError(InputError):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


def _brief(value: object) -> str:
    if isinstance(value, list) and len(value) > 6:
        return f"[{len(value)} points]"
    return repr(round(value, 4) if isinstance(value, float) else value)
