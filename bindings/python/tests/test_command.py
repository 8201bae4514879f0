"""The command that the package installs."""

import json
import subprocess
import sys
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

from montane.__main__ import main

COMMAND = [sys.executable, "-m", "montane"]


def test_pip_is_told_of_the_command():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    assert EntryPoint("montane", project["scripts"]["montane"], "console_scripts").load() is main


def test_it_passes_on_arguments_input_and_status():
    code = "import sys\nprint(sys.argv[1:], input())\nexit(3)"
    done = subprocess.run([*COMMAND, "-c", code, "a b"], input="line\n", capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (3, "['a b'] line\n")


def test_a_signal_reaches_the_server():
    with subprocess.Popen([*COMMAND, "serve", "--listen", "127.0.0.1:0"], stderr=subprocess.PIPE) as server:
        server.stderr.readline()
        server.terminate()
        assert [json.loads(line)["event"] for line in server.stderr] == ["draining", "stopped"]
    assert server.returncode == 0
