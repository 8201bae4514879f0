"""Runs a package's suite, or its main job, on CPython and then in the sandbox."""

import argparse
import runpy
import subprocess
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from .cache import Cache
from .process import SCRIPTS, Interpreter, Problem
from .report import Report
from .selection import Selection
from .suites import ROOT, SUITES, Exclusions

BUNDLED = "/montane/site-packages"


def on_cpython(cache: Cache, program: str) -> list[str]:
    return [cache.python, "-S", "-c", f"import sys; sys.path[:1] = [{str(cache.site())!r}, '']\n{program}"]


def in_sandbox(cache: Cache, program: str, bundle: Path | None, folder: Path, *options: str) -> list[str]:
    """The cache is mounted at its own path. Without a bundle, the packages come from there."""
    packages = ["--packages", str(bundle.resolve())] if bundle else ["--no-packages"]
    find_site = "" if bundle else f"import sys; sys.path.insert(0, {str(cache.site())!r})\n"
    mount = ["--mount", f"{cache.folder}::{cache.folder}::overlay", "--cwd", str(folder)]
    return [str(cache.montane), *packages, *mount, *options, "-c", find_site + program]


class SuiteRun:
    def __init__(self, package: str, options: argparse.Namespace) -> None:
        self.package, self.suite, self.options = package, SUITES[package], options
        self.cache = Cache(options.cache, ROOT / "crates/engine/bundle/standard.txt", options.python, options.montane)
        self.source = None if self.suite.in_wheel else self.cache.source(package)
        self.root = self.source or self.cache.site()
        self.selection = Selection(options.k, options.fraction, options.seed, options.slow)
        self.exclusions = Exclusions()

    def files(self, parts: list[str]) -> list[str]:
        paths = {path.relative_to(self.root).as_posix() for it in self.suite.patterns for path in self.root.glob(it)}
        return sorted(path for path in paths if not parts or any(part in path for part in parts))

    def job(self, root: str, absent: list[str]) -> dict[str, object]:
        options = [*self.suite.options, "--assert=rewrite" if self.options.explain else "--assert=plain"]
        return asdict(self.suite) | {
            "root": root,
            "path": [str(self.cache.extra(pin)) for pin in self.suite.needs],
            "absent": absent,
            "options": options,
            "selection": asdict(self.selection),
        }

    def expected(self, files: list[str]) -> dict[str, list[str]]:
        """The selected tests of each file that pass on CPython."""
        known = {file: self.cache.passing(self.package, file, self.selection) for file in files}
        job = self.job(str(self.root), [])
        cpython = Interpreter(
            lambda _, program: on_cpython(self.cache, program), job, self.source, self.options.timeout
        )
        for result in cpython.run({file: None for file, tests in known.items() if tests is None}):
            known[result.file] = tests = [test for test, problem in result.outcomes.items() if not problem]
            if result.problem and not result.outcomes and "Skipped" not in result.problem.summary:
                print(f"{result.file} does not run on CPython, {result.problem.summary[:200]}")
            else:
                self.cache.record(self.package, result.file, self.selection, tests)
        return {file: tests for file, tests in known.items() if tests}

    def sandbox(self) -> Interpreter:
        bundle = self.options.bundle or self.cache.bundle()

        def command(scratch: Path, program: str) -> list[str]:
            mounts = [f"--mount={scratch}::{scratch}::rw", f"--mount={SCRIPTS}::{SCRIPTS}"]
            return in_sandbox(self.cache, program, bundle, self.source or scratch, *mounts, "--max-memory=4GB")

        job = self.job(str(self.source or BUNDLED), self.exclusions.modules if self.suite.in_wheel else [])
        return Interpreter(command, job, self.source, self.options.timeout)

    def run(self, parts: list[str], report: Report) -> None:
        files = [file for file in self.files(parts) if not self.exclusions.of_test(file)]
        wanted: dict[str, list[str]] = {}
        for file, tests in self.expected(files).items():
            for test in tests:
                if reason := self.exclusions.of_test(test):
                    report.excluded[reason] += 1
                else:
                    wanted.setdefault(file, []).append(test)
        uncollected = Problem("the sandbox has no test of this name")
        for result in self.sandbox().run(dict(wanted)):
            for test in wanted[result.file]:
                problem = result.outcomes.get(test, result.problem or uncollected)
                if problem and test in result.outcomes and (reason := self.exclusions.of_error(problem.summary)):
                    report.excluded[reason] += 1
                else:
                    report.add(self.package, test, problem)


def output(command: list[str], folder: Path, seconds: float) -> str:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        return "TIMEOUT"
    return (done.stdout + done.stderr).decode(errors="replace")


def uses(options: argparse.Namespace) -> Iterator[tuple[str, Problem | None]]:
    """The main job of each package, from a mount and from a bundle."""
    cache = Cache(options.cache, ROOT / "tests/packages/requirements.txt", options.python, options.montane)
    for package, program in runpy.run_path(str(ROOT / "tests/packages/uses.py"))["USES"].items():
        if package not in (options.targets or [package]):
            continue
        statements, _, result = program.rpartition("; ")
        program = f"{statements}\nprint('RESULT', ({result}))"
        expected = output(on_cpython(cache, program), cache.folder, options.timeout)
        for way, bundle in ("mount", None), ("bundle", options.bundle or cache.bundle()):
            actual = output(in_sandbox(cache, program, bundle, cache.folder), cache.folder, options.timeout)
            if "RESULT" not in expected or "Traceback" in expected:
                yield f"{way}/{package}", Problem("it fails on CPython", expected)
            else:
                yield (
                    f"{way}/{package}",
                    None if actual == expected else Problem(actual.strip().rpartition("\n")[2], actual),
                )
