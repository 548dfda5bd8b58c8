"""Moves the embedded database's installation to PostgreSQL."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django.core.management import CommandError
from django.db import connection

from audit_ingest.backups import restoring, upgrading
from audit_ingest.backups.archive import Summary
from bundles import sealing
from controlplane import embedded
from controlplane.row_security.checks import check_role


def move_to_postgres() -> Summary:
    if connection.vendor != "postgresql":
        raise CommandError("Set DATABASE_URL to the empty PostgreSQL database to move to.")
    if problems := check_role():
        raise CommandError(problems[0].msg)
    source = embedded.path()
    if not (source.is_file() and source.stat().st_size):
        raise CommandError(f"There is no database at {source}. Check CHECKREIN_DATA.")
    restoring.refuse_unless_empty()
    with embedded.stopped(), upgrading.scratch_folder() as scratch, embedded.copied_to(scratch):
        key = sealing.held_key(_key_label(scratch / source.name))
        with upgrading.upgraded(scratch, key=key) as archive:
            return restoring.fill(archive, keys=None)


def _key_label(database: Path) -> str:
    """Read before migrating, so that a wrong key is refused without a wait."""
    query = "SELECT sealed_private_key FROM bundles_signingkey WHERE sealed_private_key <> ''"
    try:
        with closing(sqlite3.connect(database)) as source:
            found = source.execute(query).fetchone()
    except sqlite3.Error as error:
        raise CommandError(f"The embedded database cannot be read: {error}.") from error
    if not found:
        raise CommandError("The embedded database has no organisation. Check CHECKREIN_DATA.")
    return sealing.label_of(found[0])
