import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.core.management import BaseCommand, CommandError, CommandParser

from audit_ingest.backups.archive import Archive
from audit_ingest.backups.commands import in_words, plain_failures
from audit_ingest.backups.restoring import restore
from controlplane import environment


class Command(BaseCommand):
    help = "Fill an empty database from a backup, of this release or an earlier one."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="or - for standard input")
        parser.add_argument(
            "--print-keys", action="store_true", help="only print its keys, as variables"
        )

    def handle(self, *, file: str, print_keys: bool, **options: Any) -> None:
        with plain_failures(), _opened(file) as opened:
            archive = Archive(opened)
            if print_keys:
                self._print_keys(archive)
                return
            summary = restore(archive)
        self.stdout.write(f"Restored to {archive.header['made_at']}. {in_words(summary)}")
        self.stdout.write("Start the server. What admins did since, revoking included, is undone.")

    def _print_keys(self, archive: Archive) -> None:
        if not (keys := archive.header.get("keys")):
            label = archive.header["key_label"]
            raise CommandError(
                f"This backup was made without keys. It needs the one labelled {label}."
            )
        self.stdout.write(f"CHECKREIN_KEY_ENCRYPTION_KEY={shlex.quote(keys['encryption'])}")
        self.stdout.write(f"CHECKREIN_SECRET_KEY={shlex.quote(keys['secret'])}")


@contextmanager
def _opened(name: str) -> Iterator[IO[bytes]]:
    """A pipe is saved first, since a backup is checked whole before any of it is used."""
    with open(sys.stdin.fileno() if name == "-" else name, "rb") as file:
        if file.seekable():
            yield file
            return
        with tempfile.TemporaryFile(dir=environment.data_folder()) as copy:
            shutil.copyfileobj(file, copy)
            yield copy
