"""Audit search at two sizes, a tenth and the whole, and the memory that an export takes.

Both sizes cover the same 20 days. The larger has each of the smaller's devices ten times over.
It needs DATABASE_URL. The default size is small; `search 10000000` takes 25 GB of disk.
"""

import json
import os
import statistics
import subprocess
import sys
from contextlib import ExitStack
from typing import Any

from benchmarks._database import command, database, server, step

SMALLEST, ROUNDS = 100_000, 60
_STEPS = "_search_steps"


def run(events: int = 200_000) -> None:
    if not server():
        print("Skipped: it needs PostgreSQL. Set DATABASE_URL.")
        return
    if events < SMALLEST:
        sys.exit(f"Give at least {SMALLEST:,} events.")
    with ExitStack() as stack:
        sizes = events // 10, events
        small = stack.enter_context(database(f"search_{sizes[0]}"))
        _fill(small, sizes[0])
        large = stack.enter_context(database(f"search_{events}", copy_of=small))
        for variables, copies in (small, 1), (large, 10):
            size = step(variables, _STEPS, "multiply", copies) // (sizes[0] * copies)
            print(f"{sizes[0] * copies:,} events take {size:,} bytes each.", flush=True)
        _compare([stack.enter_context(_searcher(each)) for each in (small, large)], sizes)
        for days in 2, 20:
            report = "Exporting {events:,} events: {per_s:,} a second, peak {peak:.0f} MiB."
            print(report.format(**step(small, _STEPS, "export", days)), flush=True)


def _fill(variables: dict[str, str], size: int) -> None:
    step(variables, _STEPS, "prepare", size)
    lanes = os.cpu_count() or 1
    commands = (command(_STEPS, "fill", lane, lanes) for lane in range(lanes))
    fillers = [
        subprocess.Popen(each, env=variables, stdout=subprocess.DEVNULL) for each in commands
    ]
    # A list, so that every one is waited for.
    if any([filler.wait() for filler in fillers]):  # noqa: C419
        sys.exit("The events could not be stored.")


def _searcher(variables: dict[str, str]) -> subprocess.Popen[str]:
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command(_STEPS, "search"), env=variables, text=True, **pipes)


def _compare(searchers: list[subprocess.Popen[str]], sizes: tuple[int, int]) -> None:
    def ask(searcher: subprocess.Popen[str], question: str) -> Any:
        assert searcher.stdin and searcher.stdout
        print(question, file=searcher.stdin, flush=True)
        return json.loads(searcher.stdout.readline())

    print(f"| Search | Rows | p95 at {sizes[0]:,} | p95 at {sizes[1]:,} | Ratio |")
    print("|---|---|---|---|---|")
    for case in ask(searchers[0], ""):
        # In turns, so that noise falls on both sides.
        small, large = zip(
            *([ask(searcher, case) for searcher in searchers] for _ in range(ROUNDS)), strict=True
        )
        before, after = (
            statistics.quantiles([ms for ms, _ in side], n=20)[-1] for side in (small, large)
        )
        rows = " / ".join(f"{statistics.median(n for _, n in side):.0f}" for side in (small, large))
        figures = f"{before:.0f} ms | {after:.0f} ms | {after / before:.2f}"
        print(f"| {case} | {rows} | {figures} |", flush=True)
