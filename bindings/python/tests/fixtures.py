"""Imported by name: the acceptance tests import their own `conftest`, so there can be no second one."""

import asyncio
import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache, wraps
from pathlib import Path

import montane
import pytest


@pytest.fixture(scope="session")
def pool():
    with montane.Monty(max_processes=3, checkout_timeout=10, request_timeout=30, packages=[]) as shared:
        yield shared


@pytest.fixture
def session(pool):
    with pool.checkout() as opened:
        yield opened


@cache
def standard_binary():
    """An executable with the standard set beside it. `STANDARD_BUNDLE` names one that is already built."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    binary = shutil.copy(Path(montane.__file__).with_name("montane"), folder)
    if built := os.environ.get("STANDARD_BUNDLE"):
        (folder / "standard.bundle").symlink_to(built)
    else:
        subprocess.run([binary, "bundle", "--standard"], env={**os.environ, "PYTHON": sys.executable}, check=True)
    return binary


@pytest.fixture(scope="module")
def standard_pool():
    with montane.Monty(binary_path=standard_binary(), request_timeout=60) as shared:
        yield shared


def on_a_loop(test):
    @wraps(test)
    def run(*args, **kwargs):
        asyncio.run(asyncio.wait_for(test(*args, **kwargs), 85))

    return run
