"""Counts outcomes, groups failures by their error, and keeps the tracebacks in a log."""

import re
from collections import Counter, defaultdict
from typing import TextIO

from .process import Problem


def directory_of(test: str) -> str:
    parts = [part for part in test.partition("::")[0].split("/")[:-1] if part != "tests"]
    return "/".join(parts[:2])


def kind_of(problem: Problem) -> str:
    return re.sub(r"\b(0x[0-9a-f]+|\d[\d.e+-]*)", "N", problem.summary)[:150]


class Report:
    def __init__(self, log: TextIO) -> None:
        self.log = log
        self.passed: Counter[str] = Counter()
        self.failed: Counter[str] = Counter()
        self.excluded: Counter[str] = Counter()
        self.groups: dict[str, list[str]] = defaultdict(list)
        self.latest: Problem | None = None

    def add(self, package: str, test: str, problem: Problem | None) -> None:
        (self.failed if problem else self.passed)[directory_of(test) or package] += 1
        if problem:
            self.groups[kind_of(problem)].append(test)
            detail = "" if problem is self.latest else f"{problem.detail}\n"
            print(f"FAILED {test} - {problem.summary[:300]}\n{detail}", end="", file=self.log, flush=True)
            self.latest = problem

    def percentage(self) -> float:
        return 100 * self.passed.total() / max(1, self.passed.total() + self.failed.total())

    def show(self, groups: int) -> None:
        for kind, tests in sorted(self.groups.items(), key=lambda group: -len(group[1]))[:groups]:
            print(f"{len(tests):6}  {kind}\n          {tests[0][:150]}")
        if self.groups:
            print(f"{len(self.groups)} kinds of failure. The tracebacks are in {self.log.name}")
        for directory in sorted(self.passed | self.failed):
            passed, total = self.passed[directory], self.passed[directory] + self.failed[directory]
            print(f"{100 * passed / total:6.1f}%  {directory} ({passed} of {total})")
        for reason, count in self.excluded.most_common():
            print(f"{count} left out: {reason}")
        print(f"{self.passed.total()} passed, {self.failed.total()} failed")
