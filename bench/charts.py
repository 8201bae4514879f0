"""Time the first chart of a new process, and whole chart programs, against CPython with warm caches.

    python charts.py MONTANE CPYTHON [--runs N]

MONTANE is the executable, with the standard set beside it. CPYTHON has the same versions of the packages. Each time is
the least processor time of N runs, from the start of the process to its end.
"""

import argparse
import os
import resource
import subprocess
from pathlib import Path

GALLERY = Path(__file__).resolve().parents[1] / "tests/data/charts/gallery"
SAVE = "\nimport io\nplt.savefig(io.BytesIO(), format='png')"
FIRST = """import matplotlib.pyplot as plt
plt.plot([1, 2, 3], [2, 4, 3], label="sales")
plt.title("Sales"), plt.xlabel("Month"), plt.ylabel("Units"), plt.legend()"""
PROGRAMS = {
    "basic": ["bars", "scatter", "dates", "dense_with_gaps"],
    "fields": ["heat_map", "filled_contours", "surface"],
    "lettering": ["mathematics", "mosaic"],
    "frames": ["frame_distributions", "seaborn_categories"],
}


def seconds(executable: str, program: str) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    # Idle threads of OpenBLAS would count against CPython.
    environment, before = os.environ | {"OPENBLAS_NUM_THREADS": "1"}, spent()
    subprocess.run([executable, "-c", program + SAVE], env=environment, check=True)
    return spent() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("montane")
    parser.add_argument("cpython")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    programs = {"first chart": FIRST}
    for module, names in PROGRAMS.items():
        source = (GALLERY / f"{module}.py").read_text()
        programs |= {name: f"{source}\nimport numpy\n{name}(numpy.random.default_rng(7))" for name in names}
    print("| Program | CPython | montane | Speed |\n|---|---|---|---|")
    for name, program in programs.items():
        theirs, ours = (
            min(seconds(executable, program) for _ in range(arguments.runs))
            for executable in (arguments.cpython, arguments.montane)
        )
        print(f"| {name} | {1e3 * theirs:.0f} ms | {1e3 * ours:.0f} ms | {theirs / ours:.2f}x |", flush=True)


if __name__ == "__main__":
    main()
