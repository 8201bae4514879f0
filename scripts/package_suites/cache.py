"""What is fetched, built or learned from CPython once. Several runs can share the folder."""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import tarfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from .selection import Selection
from .suites import ROOT

PATCHES = ROOT / "crates/montane-cli/src/bundle/patches"
# CPython keeps the compiled modules of these. Of the others it runs the same Python as the sandbox.
COMPILED = ("numpy", "pandas", "matplotlib", "PIL", "pillow", "kiwisolver", "contourpy")


def digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def once(path: Path, make: Callable[[Path], object]) -> Path:
    if not path.exists():
        with path.with_name(f"{path.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                partial = path.with_name(f"{path.name}.partial")
                shutil.rmtree(partial, ignore_errors=True)
                make(partial)
                partial.rename(path)
    return path


class Cache:
    """For the packages of one file of requirements."""

    def __init__(self, folder: Path, requirements: Path, python: str, montane: Path) -> None:
        self.folder = folder.resolve() / digest(requirements)
        self.folder.mkdir(parents=True, exist_ok=True)
        # pytest looks upwards for its settings, and must not find those of a project that holds the cache.
        (self.folder / "pytest.ini").touch()
        self.requirements, self.python, self.montane = requirements, python, montane.resolve()

    def _pip(self, command: str, *arguments: str | Path) -> None:
        subprocess.run([self.python, "-m", "pip", command, "--quiet", "--no-deps", *arguments], check=True)

    def _pins(self) -> list[str]:
        return [word for word in self.requirements.read_text().split() if "==" in word]

    def site(self) -> Path:
        def install(site: Path) -> None:
            self._pip("install", "--no-compile", "--target", site, *self._pins())
            for extension in site.rglob("*.so"):
                if not extension.relative_to(site).parts[0].startswith(COMPILED):
                    extension.unlink()

        return once(self.folder / "site-packages", install)

    def extra(self, pin: str) -> Path:
        return once(self.folder / pin, lambda folder: self._pip("install", "--no-compile", "--target", folder, pin))

    def bundle(self) -> Path:
        """Unlike the standard bundle, it has the tests that are in the wheels."""
        path = self.folder / f"{digest(*sorted(PATCHES.rglob('*.patch')))}.bundle"
        arguments, environment = ["--no-deps", "-r", str(self.requirements)], os.environ | {"PYTHON": self.python}

        def build(out: Path) -> None:
            done = subprocess.run(
                [self.montane, "bundle", out, *arguments], env=environment, capture_output=True, check=False
            )
            if done.returncode:
                raise SystemExit(done.stderr.decode(errors="replace"))

        return once(path, build)

    def source(self, package: str) -> Path:
        def unpack(folder: Path) -> None:
            pin = next(pin for pin in self._pins() if pin.replace("_", "-").startswith(f"{package}=="))
            self._pip("download", "--no-binary", package, "--dest", folder, pin)
            with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
                archive.extractall(folder, filter="data")

        return next(path for path in once(self.folder / f"{package}.source", unpack).iterdir() if path.is_dir())

    def _results(self, package: str, file: str) -> Path:
        return self.folder / "results" / package / file

    def passing(self, package: str, file: str, selection: Selection) -> list[str] | None:
        """The selected tests of a file that pass on CPython, if it has run them."""
        for path in self._results(package, file).glob("*.json"):
            ran, tests = json.loads(path.read_text())
            if Selection(**ran).covers(selection):
                return list(filter(selection.has, tests))
        return None

    def record(self, package: str, file: str, selection: Selection, tests: list[str]) -> None:
        folder = self._results(package, file)
        folder.mkdir(parents=True, exist_ok=True)
        name = hashlib.sha256(repr(selection).encode()).hexdigest()[:12]
        once(folder / f"{name}.json", lambda path: path.write_text(json.dumps([asdict(selection), tests])))
