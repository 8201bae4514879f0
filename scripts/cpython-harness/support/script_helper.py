"""Tests that start another interpreter are skipped."""

from . import _skip_now

assert_python_ok = assert_python_failure = run_python_until_end = spawn_python = _skip_now("needs processes")
