"""Keeps a server that runs on SQLite apart from a command that moves or replaces its data."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.management import CommandError

from controlplane import environment

# The bytes that SQLite locks. In WAL mode, a connection holds some for as long as it is open.
_LOCKS_START, _LOCKS_LENGTH = 0x40000000, 512
_RUNNING = "A server or another command is still using the embedded database. Stop it first."


def path() -> Path:
    return environment.data_folder() / environment.EMBEDDED_DATABASE


def mark_in_use() -> None:
    """Until this process and its children have ended. An idle server may have no connection."""
    _lock_folder(fcntl.LOCK_SH, "The embedded database is being moved or restored. Wait for that.")


@contextmanager
def stopped() -> Iterator[None]:
    descriptor = _lock_folder(fcntl.LOCK_EX, _RUNNING)
    try:
        yield
    finally:
        os.close(descriptor)


@contextmanager
def copied_to(folder: Path) -> Iterator[None]:
    """Nothing can open the original meanwhile, not even a release that does not `mark_in_use`.

    Copied as files, since SQLite would write a crashed server's log into the original.
    """
    source = path()
    with source.open("r+b") as original:
        try:
            fcntl.lockf(original, fcntl.LOCK_EX | fcntl.LOCK_NB, _LOCKS_LENGTH, _LOCKS_START)
        except (BlockingIOError, PermissionError):
            raise CommandError(_RUNNING) from None
        # Through this descriptor: closing any other for the same file would drop the lock.
        with (folder / source.name).open("wb") as copy:
            shutil.copyfileobj(original, copy)
        with suppress(FileNotFoundError):
            shutil.copy(f"{source}-wal", folder)
        yield


def _lock_folder(mode: int, refusal: str) -> int:
    descriptor = os.open(environment.data_folder(), os.O_RDONLY)
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise CommandError(refusal) from None
    return descriptor
