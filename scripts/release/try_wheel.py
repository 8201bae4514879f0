"""Checks an installed wheel: that it runs a program, has the command, can install the standard set, and carries its licences."""

import os
import subprocess
import sys
import sysconfig
from importlib.metadata import files
from pathlib import Path

import montane

with montane.Monty() as pool, pool.checkout(type_check=True, type_check_stubs="def half() -> int: ...") as session:
    assert session.feed_run("import json\njson.dumps(2 * half())", external_lookup={"half": lambda: 21}) == "42"

command = Path(sysconfig.get_path("scripts"), "montane")
subprocess.run([command, "bundle", "--standard"], env={**os.environ, "PYTHON": sys.executable}, check=True)
assert subprocess.check_output([command, Path(__file__).with_name("smoke.py")], text=True) == "passed\n"

assert {"LICENSE", "THIRD-PARTY-NOTICES.txt"} <= {file.name for file in files("montane") or ()}
