"""Tests that run in a process of their own are skipped."""

from . import _skips

runInSubprocess = _skips("needs processes")
