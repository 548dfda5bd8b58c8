"""The Devices page, its API and the overview, with a hundredth of a fleet and with all of it.

Times are of the whole request, in process. `fleet_pages 10000` is the default.
"""

import sys

from benchmarks._database import database, server, step

SMALLEST = 1000
_STEPS = "_fleet_steps"


def run(devices: int = 10_000) -> None:
    if devices < SMALLEST:
        sys.exit(f"Give at least {SMALLEST:,} devices.")
    sizes = devices // 100, devices
    with database(f"fleet_{devices}") as variables:
        step(variables, _STEPS, "prepare", *sizes)
        cases = step(variables, _STEPS, "measure")
    print(f"On {'PostgreSQL' if server() else 'SQLite'}. Medians.\n")
    print(f"| Request | Queries | At {sizes[0]:,} | At {sizes[1]:,} | Of it in SQL | Ratio |")
    print("|---|---|---|---|---|---|")
    for name, (small, large) in cases.items():
        queries = f"{small['queries']:.0f} / {large['queries']:.0f}"
        times = f"{small['ms']:.0f} ms | {large['ms']:.0f} ms | {large['sql_ms']:.0f} ms"
        print(f"| {name} | {queries} | {times} | {large['ms'] / small['ms']:.1f} |")
