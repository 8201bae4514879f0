"""Runs each program in examples/."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
OUTPUTS = {
    "fastmcp_code_mode.py": "{'paid': 3, 'open': 2}\n",
    "pydantic_ai_code_mode.py": "Cairo is the warmest.\n",
}


@pytest.mark.parametrize("name", OUTPUTS)
def test_example(name):
    assert subprocess.check_output([sys.executable, EXAMPLES / name], text=True, timeout=60) == OUTPUTS[name]
