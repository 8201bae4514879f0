"""Servers and a load balancer on loopback, for the tests of remote workers."""

import asyncio
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import montane
import pytest

BINARY = Path(montane.__file__).with_name("montane")

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def eventually(find, seconds=30):
    """The first true value that `find` gives."""
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def freeze(pid):
    """Stops a process. Until one of its threads has taken the signal, the others run on."""
    os.kill(pid, signal.SIGSTOP)
    eventually(lambda: "\nState:\tT" in Path(f"/proc/{pid}/status").read_text())


class Server:
    def __init__(self, log, *options, port=0, environment=None):
        self.log = log
        command = [BINARY, "serve", "--listen", f"127.0.0.1:{port}", *map(str, options)]
        with log.open("wb") as stream:
            self.process = subprocess.Popen(command, stderr=stream, env=environment or {}, process_group=0)
        self.address = eventually(lambda: self.events("listening"))[0]["address"]
        self.port = int(self.address.rpartition(":")[2])
        self.url = f"http://{self.address}"

    def events(self, name):
        whole_lines = self.log.read_text().split("\n")[:-1]
        return [event for event in map(json.loads, whole_lines) if event["event"] == name]

    def logged(self, name, count=1):
        """The events of a name, once there are so many. The log is written a moment after what it tells of."""
        eventually(lambda: len(self.events(name)) >= count)
        return self.events(name)

    def outcomes(self):
        return [event["outcome"] for event in self.events("session_ended")]

    def begin_to_stop(self):
        self.process.send_signal(signal.SIGTERM)
        eventually(lambda: self.events("draining"))

    def stop(self):
        self.begin_to_stop()
        assert self.process.wait(30) == 0

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def serve(tmp_path):
    """Starts servers that end with the test."""
    started = []

    def start(*options, **settings):
        started.append(Server(tmp_path / f"server{len(started)}.log", *options, **settings))
        return started[-1]

    yield start
    for server in started:
        server.kill()


HAPROXY_CONFIG = """
defaults
    mode http
    timeout connect 5s
    timeout client 10m
    timeout server 10m
    option redispatch 1

listen montane
    bind fd@{descriptor} proto h2
    balance roundrobin
"""


@contextmanager
def haproxy(folder, servers):
    """Gives the balancer's URL."""
    program = shutil.which("haproxy", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        pytest.skip("haproxy is not installed")
    with socket.create_server(("127.0.0.1", 0)) as front:
        lines = [f"    server s{n} {server.address} proto h2 check\n" for n, server in enumerate(servers)]
        config = folder / "haproxy.cfg"
        config.write_text(HAPROXY_CONFIG.format(descriptor=front.fileno()) + "".join(lines))
        with subprocess.Popen([program, "-db", "-f", config], pass_fds=[front.fileno()]) as process:
            try:
                yield f"http://127.0.0.1:{front.getsockname()[1]}"
            finally:
                process.kill()


def in_session(url, body, checkout=None, **options):
    async def main():
        async with montane.AsyncMontyRemote(url, **options) as pool, pool.checkout(**checkout or {}) as session:
            return await body(session)

    return asyncio.run(main())
