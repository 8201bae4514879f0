"""Runs test files under pytest, in CPython or in the sandbox, and prints each event as a line of JSON."""

import importlib.util
import json
import linecache
import sys
import traceback
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from . import stand_ins
from .selection import Selection, function_of

# They cost time, or blame a test for what an earlier one left.
IDLE_PLUGINS = "cacheprovider faulthandler pastebin stepwise threadexception unraisableexception"
COSTLY_MARKS = {"slow", "high_memory"}
FOREIGN_MARKS = {"network", "db", "clipboard"}


def emit(*event: object) -> None:
    print("\n\x1e" + json.dumps(event), file=sys.__stdout__, flush=True)


def describe(error: BaseException, depth: int = 0) -> tuple[str, str]:
    """A line by which to group the failure, and its traceback. pytest's own would take longer than most tests."""
    places, source = [], ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        file = frame.f_code.co_filename
        if not any(part in file for part in ("/_pytest/", "/pluggy/", "importlib", "/package_suites/")):
            source = linecache.getline(file, line or 0).strip()
            places.append(f"  {file.rpartition('site-packages/')[2]}:{line} in {frame.f_code.co_name}\n    {source}\n")
    message = "".join(traceback.format_exception_only(error))[:3000]
    cause = error.__cause__ or error.__context__
    earlier = describe(cause, depth + 1)[1] + "which led to\n" if cause and depth < 3 else ""
    summary = " ".join(message.split()) if error.args else f"{type(error).__name__}: {source}"
    return summary, earlier + "".join(places[-25:]) + message


class Plugin:
    """Runs one file: the tests that are named, or else those that the selection has and that have not ended yet."""

    def __init__(self, file: str, selection: Selection, named: list[str] | None, ended: list[str]) -> None:
        self.file, self.selection, self.ended = file, selection, set(ended)
        self.named = None if named is None else set(named)
        self.functions = {function_of(test) for test in named or ()}
        self.problem: tuple[str, str] | None = None

    def name(self, node_id: str) -> str:
        return f"{self.file}::{node_id.partition('::')[2]}"

    def wants(self, node_id: str) -> bool:
        test = self.name(node_id)
        return test not in self.ended and (self.selection.has(test) if self.named is None else test in self.named)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str, obj: object) -> list[Any] | None:
        if isinstance(obj, type):
            return None
        function = self.name(f"{collector.nodeid}::{name}")
        is_wanted = self.selection.has_function(function) if self.named is None else function in self.functions
        return None if is_wanted else []

    @pytest.hookimpl(wrapper=True)
    def pytest_generate_tests(self, metafunc: Any) -> Generator[None, Any, Any]:
        result = yield
        calls = metafunc._calls
        calls[:] = [call for call in calls if self.wants(f"{metafunc.definition.nodeid}[{call.id}]")] or calls[:1]
        return result

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        unwanted = FOREIGN_MARKS if self.selection.slow else FOREIGN_MARKS | COSTLY_MARKS
        items[:] = [it for it in items if self.wants(it.nodeid) and not any(map(it.get_closest_marker, unwanted))]
        # A wheel has no baseline images to compare with.
        items[:] = [it for it in items if not compares_pixels(it)]

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if isinstance(node, pytest.Collector):
            error = call.excinfo.value
            emit("unloaded", *describe(error.__cause__ or error))

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped:
            emit("unloaded", str(report.longrepr[2]), "")

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.problem, stand_ins.used = None, []
        emit("start", self.name(nodeid))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, Any]:
        item._repr_failure_py = lambda *args, **kwargs: "failed"
        report = yield
        if not report.passed and not self.problem:
            self.problem = describe(call.excinfo.value) if call.excinfo else (str(report.longrepr), "")
        return report

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        used, stand_ins.used = stand_ins.used, None
        emit("end", self.name(nodeid), *([f"uses {used[0]}", ""] if used else self.problem or [None, ""]))


def compares_pixels(item: Any) -> bool:
    code = getattr(getattr(item, "function", None), "__code__", None)
    return "baseline_images" in getattr(code, "co_freevars", ())


def prepare(job: dict[str, Any]) -> None:
    sys.modules.update(dict.fromkeys(job["blocked"]))
    sys.path += job["path"]
    module = importlib.import_module(job["module"])
    if job["in_package"]:
        module.__path__.append(f"{job['root']}/{job['module']}")
    for name in job["absent"] + job["stood_in"]:
        if name.partition(".")[0] not in job["blocked"]:
            stand_ins.install(name)
    for name in job["bare_packages"]:
        if spec := importlib.util.find_spec(name):
            sys.modules[name] = importlib.util.module_from_spec(spec)


def main(job_file: str) -> None:
    job = json.loads(Path(job_file).read_text())
    try:
        prepare(job)
    except Exception as error:  # noqa: BLE001
        return emit("unusable", *describe(error))
    options = ["-qq", "--tb=native", "--no-summary", "--capture=sys", *job["options"]]
    # Suites use the marks of plugins that are not installed.
    options += ["-W", "ignore::pytest.PytestUnknownMarkWarning", *(f"-pno:{name}" for name in IDLE_PLUGINS.split())]
    for file, named in job["files"].items():
        emit("file", file)
        pytest.main(
            [*options, f"{job['root']}/{file}"], [Plugin(file, Selection(**job["selection"]), named, job["ended"])]
        )
        emit("finished")
