"""Starting Ray so that it stays on this machine."""

import ipaddress
import os
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any
from unittest import mock

from card_envs.errors import InputError, needs_extra

with needs_extra("ray"):
    import ray
    from ray._private import node, ray_constants

LOOPBACK = "127.0.0.1"
# Given no count, Ray looks for TPUs, and on finding one asks a cloud's metadata server about it.
NO_TPUS = {"TPU": 0}


@contextmanager
def on_loopback() -> Iterator[None]:
    """Keep the Ray processes that this block starts on 127.0.0.1, and silent to the outside.

    Ray has no arguments for this. If a release renames what is patched, nothing starts.
    """
    # Unless it is told that there are no clusters, Ray replaces 127.0.0.1 by the address from which
    # it can reach a public DNS server. Despite its name, the switch works on Linux.
    variables = {ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0", "RAY_USAGE_STATS_ENABLED": "0"}
    with (
        mock.patch.dict(os.environ, variables),
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # With the dashboard and usage reports off, this server still starts, only to probe three
        # clouds' metadata addresses.
        mock.patch.object(node.Node, "start_api_server"),
    ):
        yield


@contextmanager
def local_ray(num_cpus: int | None = None, **arguments: Any) -> Iterator[None]:
    """Start Ray for a `with` block, so that it cannot be reached from another machine.

    A plain `ray.init()` listens on the machine's outside address, and asks the metadata servers
    of clouds. This instance listens on 127.0.0.1 only, with no dashboard and no usage reports.

    Args:
        num_cpus: How many cores Ray may use. By default it uses all.
        **arguments: Further arguments of `ray.init`.

    Returns:
        A context manager. Ray is shut down when its block ends.

    Raises:
        InputError: Ray is already running in this process.
    """
    resources = NO_TPUS | arguments.pop("resources", {})
    private = {"resources": resources, "include_dashboard": False, "_node_ip_address": LOOPBACK}
    with on_loopback(), _connected("local", num_cpus=num_cpus, **private, **arguments):
        yield


@contextmanager
def joined(address: str, **arguments: Any) -> Iterator[None]:
    """A connection to the cluster whose head is at `host:port`, from one of its nodes."""
    parts = re.fullmatch(r"\[?([\w.:-]+?)\]?:(\d{1,5})", address)
    if not parts or int(parts[2]) > 65535:
        raise InputError(f"a cluster's address looks like HOST:6379, not {address!r:.60}")
    try:  # Ray itself would go on trying for many minutes.
        with socket.create_connection((parts[1], int(parts[2])), timeout=10) as probe:
            is_here = ipaddress.ip_address(probe.getpeername()[0]).is_loopback
    except OSError as error:
        raise InputError(f"no Ray cluster answers at {address}: {error}") from None
    with on_loopback() if is_here else nullcontext(), _connected(address, **arguments):
        yield


@contextmanager
def _connected(address: str, **arguments: Any) -> Iterator[None]:
    if ray.is_initialized():
        raise InputError("Ray is already running in this process: call ray.shutdown() first")
    try:
        ray.init(address, **arguments)
        yield
    finally:
        ray.shutdown()
