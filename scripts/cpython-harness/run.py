"""Runs one module of CPython's tests inside the sandbox, and reports each result to `cpython-tests`."""

import importlib
import io
import os
import platform
import re
import sys
import types
import unittest
from collections.abc import Iterator
from typing import Any, NoReturn

OUTPUT = sys.stderr
# Tests import these at the top. Using one skips a test for the reason given, or else fails it.
ABSENT = {
    "dis": "CPython's bytecode",
    "_testinternalcapi": "CPython's internals",
    "signal": "needs processes",
    "subprocess": "needs processes",
    "socket": "needs sockets",
    "pydoc": None,
    "urllib.request": None,
}


def report(event: str, detail: object = "") -> None:
    print(f"\x1e{event} {ascii(str(detail))[1:-1][:200]}", file=OUTPUT, flush=True)


def stand_in(name: str, skip_reason: str | None) -> None:
    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise unittest.SkipTest(skip_reason) if skip_reason else ImportError(f"the sandbox has no {name}")

    def attribute(attribute: str) -> object:
        if attribute.startswith("__") or (attribute.isupper() and name != "_testinternalcapi"):
            raise AttributeError(attribute)
        if attribute.isupper():
            refuse()
        return type(attribute, (Exception,), {}) if attribute.endswith("Error") else refuse

    module = sys.modules[name] = types.ModuleType(name)
    vars(module)["__getattr__"] = attribute
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(importlib.import_module(parent), child, module)


def prepare_zoneinfo() -> None:
    def files(package: str) -> NoReturn:
        raise ModuleNotFoundError(package)

    stand_in("importlib.resources", None)
    vars(sys.modules["importlib.resources"])["files"] = files
    # The built-in database takes the place of this distribution, so its tests apply.
    vars(sys.modules["importlib.metadata"])["metadata"] = {"tzdata": {}}.__getitem__


def prepare_executors() -> None:
    """Their helpers name the pools of processes and of interpreters too, whose tests are skipped."""
    import concurrent.futures

    for absent in "multiprocessing", "multiprocessing.process", "multiprocessing.util", "concurrent.futures.process":
        stand_in(absent, "needs processes")
    vars(sys.modules["multiprocessing.util"])["_cleanup_tests"] = lambda: None
    vars(sys.modules["concurrent.futures.process"])["_check_system_limits"] = lambda: None
    refuse = staticmethod(sys.modules["multiprocessing"].Pool)
    vars(concurrent.futures).update(ProcessPoolExecutor=refuse, InterpreterPoolExecutor=refuse)


def load(name: str) -> Any:
    # Their own `__init__.py` is missing, or is about what the sandbox lacks.
    for directory in "", "/typinganndata", "/test_asyncio", "/test_sqlite3", "/test_concurrent_futures":
        dotted = "test" + directory.replace("/", ".")
        package = sys.modules[dotted] = types.ModuleType(dotted)
        package.__path__ = [f"/harness{directory}", f"/cpython/test{directory}"]
        package.__file__ = f"/cpython/test{directory}/__init__.py"
        if directory:
            setattr(sys.modules["test"], directory[1:], package)
    os.environ["HOME"] = "/tmp"
    platform.uname()  # Remembered, while it can still see that there is no `socket`.
    for absent, skip_reason in ABSENT.items():
        stand_in(absent, skip_reason)
    # No distribution is installed.
    metadata = sys.modules["importlib.metadata"] = vars(importlib)["metadata"] = types.ModuleType("importlib.metadata")
    vars(metadata).update(PackageNotFoundError=KeyError, metadata={}.__getitem__)
    # CPython tests its C and its Python version of some modules. Both sets of tests run on our one version.
    sys.modules["_pyio"] = io
    if name in ("asyncgen", "coroutines"):
        # Their teardown resets a private policy of CPython's asyncio, which ours does not have.
        vars(importlib.import_module("asyncio.events"))["_set_event_loop_policy"] = lambda policy: None
    if name == "threading":
        # Only the tests of other interpreters open a pipe.
        vars(importlib.import_module("os"))["pipe"] = sys.modules["subprocess"].Popen
        vars(sys.modules["signal"]).update(SIGINT=2, SIGTERM=15, NSIG=65)
    if name.startswith("concurrent_futures"):
        prepare_executors()
    if name == "zoneinfo":
        prepare_zoneinfo()
    module = importlib.import_module("test.datetimetester" if name == "datetime" else f"test.test_{name}")
    return unittest.defaultTestLoader.loadTestsFromModule(module)


def flatten(suite: Any) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test]


class Result(unittest.TestResult):
    """Reports exactly one outcome for each test, in order, even if its class fails to set up."""

    def __init__(self, tests: list[unittest.TestCase], verbose: bool) -> None:
        super().__init__()
        self.waiting = iter(tests)
        self.verbose = verbose
        self.outcome = ("passed", "")

    def catch_up(self, test: unittest.TestCase | None) -> None:
        for passed_over in self.waiting:
            report("start", passed_over.id().removeprefix("test."))
            if passed_over is test:
                break
            report(*self.outcome)
        self.outcome = ("passed", "")

    def startTest(self, test: unittest.TestCase) -> None:
        self.catch_up(test)

    def stopTest(self, test: unittest.TestCase) -> None:
        report(*self.outcome)
        self.outcome = ("failed", "was not run")

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        kind, error, traceback = err
        if isinstance(error, RuntimeError) and "can't start new thread" in str(error):
            return self.addSkip(test, "needs threads")
        if self.verbose:
            print(test.id(), file=sys.stderr)
            sys.__excepthook__(kind, error, traceback)
        line = 0
        while traceback:
            line = traceback.tb_lineno if traceback.tb_frame.f_code.co_filename.startswith("/cpython") else line
            traceback = traceback.tb_next
        self.outcome = ("failed", f"line {line}: {kind.__name__}: {error}")

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err and self.outcome[0] != "failed":
            self.addError(subtest, err)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        if self.outcome[0] != "failed" or not isinstance(test, unittest.TestCase):
            self.outcome = ("skipped", reason)

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        """It counts as a pass."""


def main(name: str, done: str, pattern: str, verbose: str) -> None:
    tests = [test for test in flatten(load(name)) if re.search(pattern, test.id())]
    report("total", len(tests))
    tests = tests[int(done) :]
    result = Result(tests, bool(verbose))
    unittest.TestSuite(tests).run(result)
    result.catch_up(None)


main(*sys.argv[1:])
