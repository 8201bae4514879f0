"""The executable that the package ships runs loops in constant stack."""

import subprocess
import sys
from pathlib import Path

import montane
import pytest

LOOPS = Path(__file__).parents[3] / "tests/stack/loops.py"


@pytest.mark.skipif(sys.platform == "win32", reason="handlers jump to each other only on Unix")
def test_long_loops_fit_a_small_stack():
    # A frame left by each of 50 copies, on each of the 4,096 passes between two checks, would take 3 MB or more.
    program = LOOPS.read_text() + "for statement in STATEMENTS:\n    looping(statement, 50)(4200)\nprint('done')"
    executable = Path(montane.__file__).with_name("montane")
    command = ["sh", "-c", 'ulimit -s 1024 && exec "$0" -', executable]
    assert subprocess.run(command, input=program, text=True, capture_output=True, check=True).stdout == "done\n"
