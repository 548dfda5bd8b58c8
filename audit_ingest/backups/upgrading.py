"""Brings data up to this release in a scratch SQLite database, away from source and target.

That takes a process of its own, because migrations work on the default database.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.core.management import CommandError
from django.db import OperationalError, transaction

from audit_ingest.backups import rows
from audit_ingest.backups.archive import Archive
from audit_ingest.backups.saving import save
from audit_ingest.backups.schema import Schema
from controlplane import environment, startup

_PROGRAM = f"import django; django.setup(); from {__name__} import main; main()"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """In the data folder, which is private and, unlike /tmp, never in memory."""
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=environment.data_folder()) as folder:
        yield Path(folder)


@contextmanager
def upgraded(scratch: Path, *, key: str, backup: IO[bytes] | None = None) -> Iterator[Archive]:
    """Of `backup`, or else of the database that is in `scratch`."""
    variables = os.environ | {
        "DJANGO_SETTINGS_MODULE": "controlplane.settings",
        "CHECKREIN_DATA": str(scratch),
        "CHECKREIN_KEY_ENCRYPTION_KEY": key,
        "DATABASE_URL": "",
        "REDIS_URL": "",
    }
    with tempfile.TemporaryFile(dir=scratch) as result:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _PROGRAM, *(["from-backup"] if backup else [])],
            env=variables,
            stdin=backup or subprocess.DEVNULL,
            stdout=result,
            stderr=subprocess.PIPE,
            text=True,
        )
        if done.returncode:
            raise CommandError(f"Nothing was copied. {done.stderr.strip()}")
        # A reader of its own: the other process has moved the position under any buffer.
        with open(result.fileno(), "rb", closefd=False) as file:
            yield Archive(file)


def main() -> None:
    try:
        if "from-backup" in sys.argv:
            archive = Archive(sys.stdin.buffer)
            schema = Schema(archive.header["migrations"], of="This backup")
            schema.create()
            with transaction.atomic():
                rows.write(archive, schema, counts=archive.summary()["counts"])
        startup.migrate()
        save(sys.stdout.buffer, with_keys=False)
    except (CommandError, OperationalError, OSError) as error:
        sys.exit(str(error))
