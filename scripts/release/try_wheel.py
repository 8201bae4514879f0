"""Checks an installed wheel: that it runs a program, has the command, and carries its licences."""

import subprocess
import sysconfig
from importlib.metadata import files
from pathlib import Path

import montane

with montane.Monty() as pool, pool.checkout(type_check=True, type_check_stubs="def half() -> int: ...") as session:
    assert session.feed_run("import json\njson.dumps(2 * half())", external_lookup={"half": lambda: 21}) == "42"

assert subprocess.check_output([Path(sysconfig.get_path("scripts"), "montane"), "-c", "print(1)"], text=True) == "1\n"

assert {"LICENSE", "THIRD-PARTY-NOTICES.txt"} <= {file.name for file in files("montane") or ()}
