import sys
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from audit_ingest.backups.commands import in_words, plain_failures
from audit_ingest.backups.saving import new_private_file, save


class Command(BaseCommand):
    help = "Save the whole installation, with its keys, in one file. The server may be running."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="a new file, or - for standard output")
        parser.add_argument(
            "--without-keys",
            dest="with_keys",
            action="store_false",
            help="leave out the encryption key and the session key, to keep them apart",
        )

    def handle(self, *, file: str, with_keys: bool, **options: Any) -> None:
        with plain_failures():
            if file == "-":
                if sys.stdout.isatty():
                    raise CommandError("A backup is not for a terminal. Redirect it to a file.")
                summary = save(sys.stdout.buffer, with_keys=with_keys)
                sys.stdout.buffer.flush()
            else:
                with new_private_file(_unused(Path(file))) as new:
                    summary = save(new, with_keys=with_keys)
        if with_keys:
            keys = "It holds the keys: whoever can read it can sign policies."
        else:
            keys = "It cannot be restored without the present encryption key."
        output = self.stderr if file == "-" else self.stdout
        output.write(f"Saved. {in_words(summary)}\n{keys}", style_func=str)


def _unused(path: Path) -> Path:
    if path.exists():
        raise CommandError(f"{path} exists already. Name a new file.")
    if not path.parent.is_dir():
        raise CommandError(f"There is no folder {path.parent}.")
    return path
