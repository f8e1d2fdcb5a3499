"""The one way that Hairpin compiles a function with numba."""

import hashlib
import inspect
import os
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import platformdirs
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., object])
Records: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
"""One row of a structured array. NumPy's types cannot describe its fields."""
ROOM_BYTES = 10_000_000


@cache
def _cache_folder(package: Path) -> Path:
    """Named after all that a kernel may call: numba itself misses a change to a callee's file."""
    sources = sorted({*package.glob("*.py"), *Path(__file__).parent.rglob("*.py")})
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    return platformdirs.user_cache_path("hairpin", appauthor=False) / digest[:16]


@cache
def _can_keep(folder: Path) -> bool:
    """In a read-only home or on a full disk, numba would raise. Then each process compiles."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return os.access(folder, os.W_OK) and shutil.disk_usage(folder).free > ROOM_BYTES
    except OSError:
        return False


def kernel(function: Function, inline: bool = False) -> Function:
    folder = _cache_folder(Path(inspect.getfile(function)).parent)
    users_choice, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        # Kernels allocate nothing, so they can do without numba's costly reference counting.
        options = {"error_model": "numpy", "_nrt": False, "forceinline": inline}
        return cast(Function, numba.njit(cache=_can_keep(folder), nogil=True, **options)(function))
    finally:
        numba.config.CACHE_DIR = users_choice


def inlined(function: Function) -> Function:
    """For a small kernel with large arguments, which cost more to pass than to use."""
    return kernel(function, inline=True)
