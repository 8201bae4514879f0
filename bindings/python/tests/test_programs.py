"""Runs the example programs of tests/programs, straight through, moving at every pause, and in an old session."""

import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parents[3] / "tests" / "programs"
MODES = {
    "direct": [],
    "migrating": ["--migrate"],
    "checked": ["--type-check"],
    "format-1": ["--session", PROGRAMS.parent / "dumps/whole_library/session.dump.xz"],
}


@pytest.mark.parametrize("options", MODES.values(), ids=MODES)
def test_every_program_passes(options):
    run = subprocess.run([sys.executable, PROGRAMS / "run.py", *options], capture_output=True, text=True, check=False)
    assert run.stdout == f"{len(list(PROGRAMS.glob('cases/*.py')))} passed, 0 failed\n"
