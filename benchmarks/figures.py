"""How the benchmarks sum up and print what they measured."""

import json
import math
import os
import statistics
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import NoReturn


def latencies(seconds: Sequence[float]) -> dict[str, float]:
    ordered = sorted(seconds)
    p95 = ordered[math.ceil(0.95 * len(ordered)) - 1]
    figures = {"p50_ms": statistics.median(ordered), "p95_ms": p95, "max_ms": ordered[-1]}
    return {name: round(1000 * value, 2) for name, value in figures.items()}


def print_table(title: str, rows: Mapping[str, Mapping[str, object]]) -> None:
    """In Markdown, with a column for each key that any row has."""
    columns = list(dict.fromkeys(key for row in rows.values() for key in row))

    def line(cells: Iterable[object]) -> str:
        return f"| {' | '.join(map(str, cells))} |"

    body = [line([name, *(row.get(column, "") for column in columns)]) for name, row in rows.items()]
    print("", line([title, *columns]), "|---" * (len(columns) + 1) + "|", *body, "", sep="\n", flush=True)


def progress(text: str) -> None:
    print(f"{text} (load {os.getloadavg()[0]:.1f})", file=sys.stderr, flush=True)


def finish(figures: Mapping[str, object], missed: Sequence[str]) -> NoReturn:
    print(json.dumps({**figures, "cores": os.cpu_count(), "load": round(os.getloadavg()[0], 1), "missed": missed}))
    sys.exit(1 if missed else 0)
