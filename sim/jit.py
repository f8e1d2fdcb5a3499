"""The one way that Hairpin compiles a function with numba."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., object])


def _cache_folder() -> Path:
    """Named after all the kernels' source: numba itself misses a change to a callee's file."""
    sources = sorted((Path(__file__).parent / "race").glob("*.py"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    return platformdirs.user_cache_path("hairpin", appauthor=False) / digest[:16]


CACHE_FOLDER = _cache_folder()


def kernel(function: Function) -> Function:
    users_choice = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(CACHE_FOLDER)
    try:
        # Kernels allocate nothing, so they can do without numba's costly reference counting.
        compile_ = numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
        return cast(Function, compile_(function))
    finally:
        numba.config.CACHE_DIR = users_choice
