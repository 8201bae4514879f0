"""Tests that start threads are skipped."""

from . import _skip_now, _skips, _unchanged

requires_working_threading = _skips("needs threads")
start_threads = run_concurrently = _skip_now("needs threads")
reap_threads = _unchanged
