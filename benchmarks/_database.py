"""A throwaway database, and steps that run on it, each in a process of its own."""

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

_STEP = """
import importlib, json, sys, django
django.setup()
step = getattr(importlib.import_module(f"benchmarks.{sys.argv[1]}"), sys.argv[2])
print(json.dumps(step(*map(int, sys.argv[3:]))))
"""


def server() -> str:
    return os.environ.get("DATABASE_URL", "")


def command(module: str, name: str, *numbers: int) -> list[str]:
    return [sys.executable, "-c", _STEP, module, name, *map(str, numbers)]


def step(variables: dict[str, str], module: str, name: str, *numbers: int) -> Any:
    return json.loads(subprocess.check_output(command(module, name, *numbers), env=variables))


@contextmanager
def database(kept_as: str = "", copy_of: dict[str, str] | None = None) -> Iterator[dict[str, str]]:
    """The variables that name it. It is SQLite unless DATABASE_URL is set.

    With KEEP=1, one that has a `kept_as` stays for the next run.
    """
    with tempfile.TemporaryDirectory() as folder:
        variables = {"HOME": folder, "CHECKREIN_DATA": folder}
        variables["DJANGO_SETTINGS_MODULE"] = "controlplane.settings"
        if not server():
            yield variables
            return
        import psycopg

        is_kept = bool(kept_as and os.environ.get("KEEP"))
        name = f"bench_{kept_as if is_kept else uuid.uuid4().hex}"
        with psycopg.connect(server(), autocommit=True) as connection:
            found = connection.execute("SELECT FROM pg_database WHERE datname = %s", [name])
            if not found.rowcount:
                source = urlsplit(copy_of["DATABASE_URL"]).path[1:] if copy_of else "template1"
                connection.execute(f"CREATE DATABASE {name} TEMPLATE {source}")
            try:
                yield variables | {"DATABASE_URL": urlsplit(server())._replace(path=name).geturl()}
            finally:
                if not is_kept:
                    connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
