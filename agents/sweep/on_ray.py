"""Run trials on a Ray cluster. Each task hands its trial to a process of its own, as here."""

import atexit
import ipaddress
import logging
import os
import secrets
import socket
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from agents.sweep.outcome import Outcome, Returned
from agents.sweep.pool import ATTEMPTS, Runner
from agents.sweep.spec import Trial
from tracks.errors import InputError

LOCAL = "local"


def on_ray(
    trials: Sequence[Trial], address: str, workers: int
) -> Generator[tuple[Trial, Returned], None, None]:
    """As they finish. `workers` is the size of a `local` cluster."""
    with loopback_cluster(workers) if address == LOCAL else nullcontext(address) as address:
        ray = _ray(keeps_to_loopback=_is_loopback(address))
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except Exception as error:
            raise InputError(f"Could not join the Ray cluster at {address}: {error}") from None
        try:
            task = ray.remote(num_cpus=1, max_retries=ATTEMPTS - 1)(_run)
            waiting = {task.remote(trial): trial for trial in trials}
            while waiting:
                [done], _ = ray.wait(list(waiting))
                try:
                    returned = ray.get(done)
                except ray.exceptions.RayError as error:
                    returned = Returned(Outcome(error=f"Ray could not run it: {error}"), {})
                yield waiting.pop(done), returned
        finally:
            ray.shutdown()


def _run(trial: Trial) -> Returned:
    return _runner().run(trial)


@cache
def _runner() -> Runner:
    atexit.register((runner := Runner()).close)
    return runner


@contextmanager
def loopback_cluster(workers: int) -> Iterator[str]:
    """A head that runs no trials, and a worker node with so many cores. Yields its address."""
    ray = _ray(keeps_to_loopback=True)
    from ray.cluster_utils import Cluster

    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex())  # loopback is open to all users
    with tempfile.TemporaryDirectory(
        prefix="ray", dir="/tmp" if os.name == "posix" else None
    ) as home:
        # Without this file the head asks three clouds' metadata servers where it is running, even
        # with usage reporting off. The folder's path is short because it holds sockets.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        Path(home, "ray").mkdir()
        os.environ["RAY_TMPDIR"] = home  # or it would become the user's current cluster
        cluster = Cluster()
        try:
            own_home, os.environ["HOME"] = str(Path.home()), home
            cluster.add_node(num_cpus=0, include_dashboard=False)
            os.environ["HOME"] = own_home
            cluster.add_node(num_cpus=workers)
            yield cluster.address
        finally:
            ray.shutdown()
            cluster.shutdown()


def _ray(keeps_to_loopback: bool) -> Any:
    """It reads these as it is imported."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_USAGE_STATS_REPORT_URL"] = ""  # a head reports even that reporting is off
    if keeps_to_loopback:  # or it swaps 127.0.0.1 for this machine's outward address
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    try:
        import ray
    except ImportError:
        raise InputError(
            '--ray needs Ray. In Hairpin\'s folder, run: pip install ".[ray]"'
        ) from None
    return ray


def _is_loopback(address: str) -> bool:
    """It also checks that something answers there, since Ray would retry for minutes."""
    try:
        place = urlsplit(address if "://" in address else f"//{address}")
        if not (place.hostname and place.port):
            raise ValueError("give it as HOST:PORT, or as `local`")
        with socket.create_connection((place.hostname, place.port), timeout=10) as connection:
            return ipaddress.ip_address(connection.getpeername()[0]).is_loopback
    except (OSError, ValueError) as error:
        raise InputError(f"No Ray cluster answers at {address}: {error}.") from None
