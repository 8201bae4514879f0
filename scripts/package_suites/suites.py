"""The packages whose own tests are run, and which of those tests are left out."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Suite:
    module: str
    patterns: tuple[str, ...]
    """Its test files, beneath site-packages or in its source archive."""
    in_wheel: bool = False
    in_package: bool = False
    """The source archive has them inside the package."""
    options: tuple[str, ...] = ()
    blocked: tuple[str, ...] = ("numpy", "pandas", "matplotlib", "PIL")
    """Optional dependencies that it is run without."""
    needs: tuple[str, ...] = ()
    """Pure-Python packages that only its tests import."""
    stood_in: tuple[str, ...] = ()
    """Modules that its conftest insists on, and its tests do without."""
    bare_packages: tuple[str, ...] = ()
    """Packages of tests whose `__init__` refuses to run from a wheel."""


NUMPY_PARTS = ("_core", "lib", "linalg", "fft", "random", "ma", "polynomial", "matrixlib")
MATPLOTLIB_PARTS = ("matplotlib", "mpl_toolkits.axes_grid1", "mpl_toolkits.axisartist", "mpl_toolkits.mplot3d")
SUITES = {
    "python-dateutil": Suite("dateutil", ("tests/test_*.py",), needs=("attrs==26.2.0", "freezegun==1.5.5")),
    "pyyaml": Suite("yaml", ("tests/test_*.py", "tests/legacy_tests/test_*.py")),
    "beautifulsoup4": Suite("bs4", ("bs4/tests/test_*.py",), in_package=True),
    "jinja2": Suite("jinja2", ("tests/test_*.py",)),
    "markdown": Suite("markdown", ("tests/**/test_*.py",)),
    "networkx": Suite("networkx", ("networkx/**/test_*.py",), in_wheel=True),
    "sympy": Suite("sympy", ("sympy/core/tests/test_*.py",), in_wheel=True, stood_in=("hypothesis",)),
    "numpy": Suite(
        "numpy",
        tuple(f"numpy/{part}/tests/test_*.py" for part in NUMPY_PARTS),
        in_wheel=True,
        options=("-Werror", "-Wignore:the matrix subclass is not", "-Wignore:Importing from numpy.matlib is"),
        blocked=("pandas", "matplotlib"),
    ),
    "pandas": Suite(
        "pandas", ("pandas/tests/**/test_*.py",), in_wheel=True, options=("--no-strict-data-files",), blocked=()
    ),
    "matplotlib": Suite(
        "matplotlib",
        tuple(f"{part.replace('.', '/')}/tests/test_*.py" for part in MATPLOTLIB_PARTS),
        in_wheel=True,
        options=("-o", "consider_namespace_packages=true"),
        blocked=(),
        bare_packages=tuple(f"{part}.tests" for part in MATPLOTLIB_PARTS),
    ),
    "seaborn": Suite("seaborn", ("tests/**/test_*.py",), blocked=()),
}


class Exclusions:
    """The rules of tests/packages/exclusions.toml."""

    def __init__(self) -> None:
        self.rules = tomllib.loads((ROOT / "tests/packages/exclusions.toml").read_text())["exclusion"]
        self.modules: list[str] = [module for rule in self.rules for module in rule.get("modules", ())]

    def of_test(self, test: str) -> str | None:
        """Why this test is not run."""
        return next((it["reason"] for it in self.rules if any(part in test for part in it.get("tests", ()))), None)

    def of_error(self, error: str) -> str | None:
        """Why a test that fails in this way does not count."""
        for rule in self.rules:
            uses_module = error.removeprefix("uses ") in rule.get("modules", ())
            if uses_module or any(re.search(pattern, error) for pattern in rule.get("errors", ())):
                return str(rule["reason"])
        return None
