"""Replay of stored events, a tenth of them distinct, against the engine alone on the distinct ones.

It runs on SQLite or, with DATABASE_URL, on a throwaway database of that PostgreSQL server.
"""

import sys

from benchmarks._database import database, server, step

SMALLEST = 1000


def run(events: int = 100_000) -> None:
    if events < SMALLEST:
        sys.exit(f"Give at least {SMALLEST:,} events.")
    print("On PostgreSQL, whose own CPU time is not counted." if server() else "On SQLite.")
    print("Seconds are CPU time, with elapsed time in brackets.")
    print("| Events | Distinct | Engine alone | Replay | Ratio | Peak MiB | Undecidable |")
    print("|---|---|---|---|---|---|---|")
    for size in (events // 10, events):
        with database() as variables:
            # Apart, so that no step inherits another's caches or peak memory.
            names = "fill", "judge", "run", "judge"
            _, before, replay, after = (step(variables, "_replay_steps", n, size) for n in names)
        # On both sides of the replay, since a shared machine's speed drifts.
        engine = {clock: (before[clock] + after[clock]) / 2 for clock in ("cpu", "wall")}
        times = " | ".join(f"{each['cpu']:.2f} ({each['wall']:.2f})" for each in (engine, replay))
        ratios = f"{replay['cpu'] / engine['cpu']:.2f} ({replay['wall'] / engine['wall']:.2f})"
        print(
            f"| {replay['calls']:,} | {replay['distinct']:,} | {times} | {ratios} "
            f"| {replay['peak']:.0f} | {replay['undecidable'] / replay['calls']:.1%} |",
            flush=True,
        )
    print(replay["summary"])
