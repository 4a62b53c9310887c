import contextlib
import ipaddress
import os
import subprocess
import sys
import tempfile
from unittest import mock

import pytest

TINY = """
game = "golf"
steps = 2048
eval_games = 200

[ppo]
num_envs = 16
batch_size = 256
checkpoint_steps = 256
"""


def tiny_config(folder):
    pytest.importorskip("sb3_contrib")
    (folder / "tiny.toml").write_text(TINY)
    return folder / "tiny.toml"


@contextlib.contextmanager
def own_ray_folders():
    """Ray's logs, token and results go to a folder whose path is short enough for its sockets."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        mock.patch.dict(os.environ, HOME=folder, RAY_TMPDIR=folder, RAY_worker_niceness="0"),
    ):
        yield


def check_sockets(pid):
    """Check the sockets of a process and its descendants, and give the names of those listening."""
    psutil = pytest.importorskip("psutil")
    listening = set()
    with contextlib.suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                # This is the process that probes metadata addresses.
                assert not any(word.endswith("dashboard.py") for word in process.cmdline())
                for socket in process.net_connections("inet"):
                    if socket.status == psutil.CONN_LISTEN:
                        assert _plain(socket.laddr.ip) == "127.0.0.1", (process, socket)
                        listening.add(process.name())
                    elif socket.raddr:
                        assert _plain(socket.raddr.ip) in ("127.0.0.1", "::1"), (process, socket)
    return listening


def _plain(ip):
    return str(getattr(ipaddress.ip_address(ip), "ipv4_mapped", None) or ip)


def run_python_on_loopback(*arguments):
    """The output of a program that starts Ray, whose sockets are checked all the while."""
    command, listening = [sys.executable, *map(str, arguments)], set()
    with own_ray_folders(), subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as program:
        try:
            while True:
                listening |= check_sockets(program.pid)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    output = program.communicate(timeout=0.5)[0]
                    break
        finally:
            program.terminate()
    assert program.returncode == 0
    assert {"gcs_server", "raylet"} <= listening
    return output
