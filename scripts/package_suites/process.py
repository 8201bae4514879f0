"""Drives the harness in one interpreter, and starts it again after a test that crashes or hangs."""

import json
import os
import queue
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

SCRIPTS = Path(__file__).resolve().parents[1]
# Importing and collecting may take this many times what one test may.
LOADING_ALLOWANCE = 6
# pytest keeps what it has collected, and a large heap slows the tests that collect garbage.
FILES_IN_A_PROCESS = 40


@dataclass
class Problem:
    summary: str
    detail: str = ""


@dataclass
class FileResult:
    file: str
    outcomes: dict[str, Problem | None] = field(default_factory=dict)
    problem: Problem | None = None
    """Why the tests that have no outcome did not run."""


def processor_seconds(pid: int) -> float:
    """Limits are on processor time, so that a busy machine fails no test. Without /proc they are on the clock."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return time.monotonic()
    # A test that waits for ever uses none, so the clock counts a little too.
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK") + time.monotonic() / 20


def pump(stream: IO[str], lines: "queue.Queue[str | None]") -> None:
    for line in stream:
        lines.put(line)
    lines.put(None)


def events(command: list[str], folder: Path, environment: dict[str, str], seconds: float) -> Iterator[list[Any]]:
    """What the harness emits, and ["output", line] for the rest. The last is ["stopped", how]."""
    streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=folder, env=environment, text=True, errors="replace", **streams) as process:
        lines: queue.Queue[str | None] = queue.Queue()
        threading.Thread(target=pump, args=(process.stdout, lines), daemon=True).start()
        deadline = processor_seconds(process.pid) + seconds * LOADING_ALLOWANCE
        try:
            while True:
                try:
                    line = lines.get(timeout=0.5)
                except queue.Empty:
                    line = ""
                if line is None:
                    yield ["stopped", f"CRASH with status {process.wait()}"]
                    return
                if line.startswith("\x1e["):
                    yield (event := json.loads(line[1:]))
                    allowed = seconds if event[0] == "start" else seconds * LOADING_ALLOWANCE
                    deadline = processor_seconds(process.pid) + allowed
                elif line.strip(".FEsxX\n"):
                    yield ["output", line]
                elif not line and processor_seconds(process.pid) > deadline:
                    yield ["stopped", "TIMEOUT"]
                    return
        finally:
            process.kill()


@dataclass
class Interpreter:
    command: Callable[[Path, str], list[str]]
    """From a scratch folder and a program."""
    job: dict[str, Any]
    folder: Path | None
    seconds: float

    def run(self, files: dict[str, list[str] | None]) -> Iterator[FileResult]:
        """Runs the named tests of each file, or with None those of the job's selection."""
        pending = {file: FileResult(file) for file in files}
        while pending:
            with tempfile.TemporaryDirectory(prefix="package-tests-") as scratch:
                ended = [test for result in pending.values() for test in result.outcomes]
                batch = {file: files[file] for file in list(pending)[:FILES_IN_A_PROCESS]}
                job = self.job | {"files": batch, "ended": ended}
                yield from self._attempt(Path(scratch), job, pending)

    def _start(self, scratch: Path, job: dict[str, Any]) -> Iterator[list[Any]]:
        (scratch / "job.json").write_text(json.dumps(job))
        variables = {"TMPDIR": str(scratch), "MPLBACKEND": "agg", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        program = (
            f"import os, sys; os.environ.update({variables!r}); sys.path.append({str(SCRIPTS)!r})\n"
            f"from package_suites.harness import main; sys.path.pop(); main({str(scratch / 'job.json')!r})"
        )
        # Like the sandbox, CPython gets no time zone files from the machine.
        environment = os.environ | {"PYTHONHASHSEED": "0", "PYTHONTZPATH": "", "OPENBLAS_NUM_THREADS": "1", "TZ": "UTC"}
        return events(self.command(scratch, program), self.folder or scratch, environment, self.seconds)

    def _attempt(self, scratch: Path, job: dict[str, Any], pending: dict[str, FileResult]) -> Iterator[FileResult]:
        result, test, output = None, None, ""
        for kind, *rest in self._start(scratch, job):
            if kind == "output":
                output = (output + rest[0])[-4000:]
            elif kind == "file":
                result, output = pending[rest[0]], ""
            elif kind == "start":
                test, output = rest[0], ""
            elif kind == "end" and result:
                result.outcomes[rest[0]], test = None if rest[1] is None else Problem(*rest[1:]), None
            elif kind == "unloaded" and result:
                result.problem = Problem(f"while loading: {rest[0]}", rest[1])
            elif kind == "finished" and result:
                if output and not result.outcomes:
                    result.problem = result.problem or Problem(f"while loading: {last_line(output)}", output)
                yield pending.pop(result.file)
                result = None
            elif kind == "stopped" and result and test:
                result.outcomes[test] = Problem(f"{rest[0]} {last_line(output)}", output)
            elif kind in ("stopped", "unusable") and pending.keys() & job["files"]:
                problem = Problem(*rest) if kind == "unusable" else Problem(f"{rest[0]} {last_line(output)}", output)
                for file in [result.file] if result else list(pending):
                    pending[file].problem = Problem(f"while loading: {problem.summary}", problem.detail)
                    yield pending.pop(file)


def last_line(output: str) -> str:
    """Of a panic, the message."""
    lines = [line for line in output.splitlines() if line.strip() and not line.startswith("note: ")]
    return lines[-1] if lines else ""
