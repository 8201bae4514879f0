"""Temporal's development server, on loopback. `scripts/test` installs it."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

INSTALLED = Path(__file__).parents[3] / "target/temporal/bin"
EVENTS_BEFORE_A_NEW_RUN = 300
"""In place of 4,096, which would take minutes to reach. The limits on size are the server's own."""


@pytest.fixture(scope="module")
def temporal_address():
    cli = shutil.which("temporal", path=f"{INSTALLED}{os.pathsep}{os.environ['PATH']}")
    if cli is None:
        pytest.skip("needs Temporal's CLI, which scripts/test installs")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [cli, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(port)]
    command += ["--dynamic-config-value", "frontend.enableServerVersionCheck=false"]
    command += ["--dynamic-config-value", f"limit.historyCount.suggestContinueAsNew={EVENTS_BEFORE_A_NEW_RUN}"]
    environment = os.environ | {"TEMPORAL_VERSION_CHECK_DISABLED": "1"}
    with subprocess.Popen([*command, "--log-level", "never"], stdout=subprocess.PIPE, env=environment) as server:
        try:
            # It prints its addresses once it serves.
            assert any(str(port).encode() in line for line in server.stdout), "the server did not start"
            yield f"127.0.0.1:{port}"
        finally:
            server.kill()
