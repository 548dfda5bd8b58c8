"""Brings the database up to date for a command that may be the first, or one of several."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import CommandError, call_command
from django.db import OperationalError, connection

_ADVISORY_LOCK = int.from_bytes(b"chkrein")


def migrate() -> None:
    try:
        with _only_migrator():
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    except OperationalError as error:
        setting = "CHECKREIN_DATA" if connection.vendor == "sqlite" else "DATABASE_URL"
        raise CommandError(f"The database cannot be used. Check {setting}.\n{error}") from error


@contextmanager
def _only_migrator() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with open(f"{connection.settings_dict['NAME']}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
