"""Imported by name: the acceptance tests import their own `conftest`, so there can be no second one."""

import asyncio
from functools import wraps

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


def on_a_loop(test):
    @wraps(test)
    def run(*args, **kwargs):
        asyncio.run(asyncio.wait_for(test(*args, **kwargs), 85))

    return run
