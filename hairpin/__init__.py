"""Hairpin: a terminal racing game and reinforcement-learning lab. See docs/python.md.

Nothing slow is imported until it is used, since the command line starts here too.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wrapt import register_post_import_hook

if TYPE_CHECKING:
    from agents.api import evaluate, load_policy, train
    from tracks.errors import InputError

__all__ = ["InputError", "evaluate", "load_policy", "train"]
_ENVIRONMENTS = {"Circuit": "agents.gym.circuit_env", "Grid": "agents.gym.grid_env"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'hairpin' has no attribute {name!r}")
    return getattr(import_module("agents.api"), name)


def _register(gymnasium: Any) -> None:
    for name, module in _ENVIRONMENTS.items():
        gymnasium.register(
            f"Hairpin/{name}-v0",
            f"{module}:{name}Env",
            vector_entry_point=f"{module}:{name}VectorEnv",
        )


register_post_import_hook(_register, "gymnasium")  # at once, if that is imported already
