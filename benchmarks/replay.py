"""Replay of stored events, a tenth of them distinct, against the engine alone on the distinct ones.

It runs on SQLite or, with DATABASE_URL, on a throwaway database of that PostgreSQL server.
"""

import json
import os
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

SMALLEST = 1000
# Each step has a process of its own, so that none inherits another's caches or peak memory.
_STEP = """
import json, sys, django
django.setup()
from benchmarks import _replay_steps
print(json.dumps(getattr(_replay_steps, sys.argv[1])(int(sys.argv[2]))))
"""


def run(events: int = 100_000) -> None:
    if events < SMALLEST:
        sys.exit(f"Give at least {SMALLEST:,} events.")
    print("On PostgreSQL, whose own CPU time is not counted." if _server() else "On SQLite.")
    print("Seconds are CPU time, with elapsed time in brackets.")
    print("| Events | Distinct | Engine alone | Replay | Ratio | Peak MiB | Undecidable |")
    print("|---|---|---|---|---|---|---|")
    for size in (events // 10, events):
        with _database() as variables:
            _, engine, replay = (_step(name, size, variables) for name in ("fill", "judge", "run"))
        times = " | ".join(f"{each['cpu']:.2f} ({each['wall']:.2f})" for each in (engine, replay))
        ratios = f"{replay['cpu'] / engine['cpu']:.2f} ({replay['wall'] / engine['wall']:.2f})"
        print(
            f"| {replay['calls']:,} | {replay['distinct']:,} | {times} | {ratios} "
            f"| {replay['peak']:.0f} | {replay['undecidable'] / replay['calls']:.1%} |",
            flush=True,
        )
    print(replay["summary"])


def _server() -> str:
    return os.environ.get("DATABASE_URL", "")


def _step(name: str, size: int, variables: dict[str, str]) -> Any:
    command = [sys.executable, "-c", _STEP, name, str(size)]
    return json.loads(subprocess.check_output(command, env=variables))


@contextmanager
def _database() -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        variables = {"HOME": folder, "CHECKREIN_DATA": folder}
        variables["DJANGO_SETTINGS_MODULE"] = "controlplane.settings"
        if not _server():
            yield variables
            return
        import psycopg

        name = f"bench_{uuid.uuid4().hex}"
        with psycopg.connect(_server(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
            try:
                yield variables | {"DATABASE_URL": urlsplit(_server())._replace(path=name).geturl()}
            finally:
                connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
