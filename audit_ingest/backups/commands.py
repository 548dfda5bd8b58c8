"""What the three commands share."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import CommandError

from audit_ingest.backups.archive import Summary
from audit_ingest.backups.schema import EVENT, ORGANISATION


def in_words(summary: Summary) -> str:
    counts = summary["counts"]
    named = {"Organisations": ORGANISATION, "Devices": "fleet.Device", "Events": EVENT}
    parts = [f"{name}: {counts.get(label, 0):,}." for name, label in named.items()]
    return f"{' '.join(parts)} Rows in all: {sum(counts.values()):,}."


@contextmanager
def plain_failures() -> Iterator[None]:
    """SIGTERM unwinds as Ctrl-C does, so that no partial file or scratch copy stays."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise CommandError(f"{where}{error.strerror or error}.") from error
    except KeyboardInterrupt:
        raise CommandError("Interrupted.", returncode=130) from None
    finally:
        signal.signal(signal.SIGTERM, before)
