"""Turn the JSON of compute.py into the table and the chart of docs/performance.md.

python report.py RESULTS.json CHART.svg > TABLE.md
"""

import json
import sys
from dataclasses import dataclass
from html import escape
from math import log2
from pathlib import Path
from typing import Any

ROW_HEIGHT, LABEL_WIDTH, DOUBLING_WIDTH, MARGIN = 15, 170, 80, 28
LEAST, TICKS = 0.125, (0.125, 0.25, 0.5, 1, 2, 4, 8, 16)
COLOURS = {"montane": "#1a66c2", "Monty": "#c25a1a"}


@dataclass
class Workload:
    name: str
    runs: dict[str, Any]

    def speedup(self, engine: str, baseline: str = "cpython") -> float | None:
        subject, base = self.runs[engine], self.runs[baseline]
        return None if subject["error"] or base["error"] else float(base["cpu_s"] / subject["cpu_s"])


def table(workloads: list[Workload]) -> str:
    lines = [
        "| Workload | montane, ms | Against CPython | Against Monty | montane, MB | CPython, MB |",
        "|---" * 6 + "|",
    ]
    for it in workloads:
        ours, theirs = it.runs["montane"], it.runs["cpython"]
        ratios = [
            f"{ratio:.2f}x" if (ratio := it.speedup("montane", other)) else "cannot run"
            for other in ("cpython", "monty")
        ]
        cells = [
            f"`{it.name}`",
            f"{ours['cpu_s'] * 1000:.0f}",
            *ratios,
            f"{ours['rss_mb']:.0f}",
            f"{theirs['rss_mb']:.0f}",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def across(ratio: float) -> int:
    return round(LABEL_WIDTH + DOUBLING_WIDTH * log2(min(max(ratio, LEAST), TICKS[-1]) / LEAST))


def chart(workloads: list[Workload]) -> str:
    top, bottom = 2 * MARGIN, 2 * MARGIN + ROW_HEIGHT * len(workloads)
    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="20">Speed, where CPython 3.14 is 1x</text>',
    ]
    for place, (engine, colour) in enumerate(COLOURS.items()):
        parts.append(f'<text x="{across(1) + 90 * place}" y="20" fill="{colour}">● {engine}</text>')
    for tick in TICKS:
        x, stroke = across(tick), "#333" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{x} {top - 10}V{bottom}" stroke="{stroke}"/>')
        parts.append(f'<text x="{x}" y="{top - 14}" text-anchor="middle">{tick:g}x</text>')
    for row, it in enumerate(sorted(workloads, key=lambda it: -(it.speedup("montane") or 0))):
        y = top + ROW_HEIGHT * row
        parts.append(f'<text x="{LABEL_WIDTH - 12}" y="{y + 4}" text-anchor="end">{escape(it.name)}</text>')
        for engine, colour in COLOURS.items():
            if ratio := it.speedup(engine.lower()):
                parts.append(f'<circle cx="{across(ratio)}" cy="{y}" r="4" fill="{colour}"/>')
    size = f'width="{across(TICKS[-1]) + MARGIN}" height="{bottom + 10}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    return "\n".join([opening, *parts, "</svg>", ""])


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    results = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    workloads = [Workload(name, runs) for name, runs in results["workloads"].items()]
    Path(sys.argv[2]).write_text(chart(workloads), encoding="utf-8")
    print(table(workloads))


if __name__ == "__main__":
    main()
