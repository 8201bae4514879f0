"""Time the import of each standard package, against CPython with warm .pyc files.

    python imports.py CPYTHON [--runs N]

It needs montane with the standard set, and a CPython 3.14 that has the same versions:
`CPYTHON -m pip install -r crates/engine/bundle/standard.txt`. Each time is the best of N, in a new process.
"""

import argparse
import subprocess

import montane

MODULES = [
    "bs4", "dateutil.parser", "jinja2", "markdown", "matplotlib.pyplot", "networkx", "numpy", "openpyxl", "pandas",
    "PIL.Image", "pypdf", "pytest", "pytz", "seaborn", "sympy", "tabulate", "typing_extensions", "xlsxwriter", "yaml",
]  # fmt: skip


def timed_import(module: str) -> str:
    return f"from time import perf_counter as now\nstart = now()\nimport {module}\ntaken = now() - start\n"


def in_cpython(python: str, module: str) -> float:
    return float(subprocess.check_output([python, "-c", timed_import(module) + "print(taken)"]))


def in_montane(module: str, earlier_sessions: int = 0, preload: bool = False) -> float:
    times = []
    with montane.Monty(preload=[module] if preload else [], max_processes=1) as pool:
        for _ in range(earlier_sessions + 1):
            with pool.checkout() as session:
                times.append(float(session.feed_run(timed_import(module) + "taken")))
    return times[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpython")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    runs = range(arguments.runs)
    print("| Module | CPython | New worker | Share of CPython's time | Later session | Preloaded |")
    print("|---|---|---|---|---|---|")
    for module in MODULES:
        cpython = 1e3 * min(in_cpython(arguments.cpython, module) for _ in runs)
        new = 1e3 * min(in_montane(module) for _ in runs)
        later = 1e3 * min(in_montane(module, earlier_sessions=1) for _ in runs)
        ready = 1e3 * min(in_montane(module, preload=True) for _ in runs)
        print(
            f"| `{module}` | {cpython:.1f} ms | {new:.1f} ms | {new / cpython:.2f} | {later:.1f} ms | {ready:.3f} ms |"
        )


if __name__ == "__main__":
    main()
