"""Fills an empty database from a backup, wholly or not at all."""

import os
from contextlib import ExitStack, suppress
from datetime import date

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError
from django.db import connection, transaction

from audit_ingest import store
from audit_ingest.backups import rows, upgrading
from audit_ingest.backups.archive import Archive, Keys, Summary
from audit_ingest.backups.saving import new_private_file
from audit_ingest.backups.schema import Schema
from bundles import sealing
from bundles.keys import check_keys_open
from controlplane import embedded, environment, startup
from controlplane.orgs.models import Organisation, User

_OCCUPIED = [model._meta.db_table for model in (Organisation, User)]


def restore(archive: Archive) -> Summary:
    keys = archive.header.get("keys")
    key = keys["encryption"] if keys else sealing.held_key(archive.header["key_label"])
    archive.require_signed_by(key)
    schema = Schema(archive.header["migrations"], of="This backup")
    _refuse_other_key(key)
    with ExitStack() as stack:
        if connection.vendor == "sqlite":
            stack.enter_context(embedded.stopped())
        refuse_unless_empty()
        if not schema.is_current:
            scratch = stack.enter_context(upgrading.scratch_folder())
            archive = stack.enter_context(upgrading.upgraded(scratch, key=key, backup=archive.file))
        return fill(archive, keys=keys)


def fill(archive: Archive, *, keys: Keys | None) -> Summary:
    """From an archive with today's tables. A failure leaves at most empty tables."""
    summary, schema = archive.summary(), Schema.current()
    startup.migrate()
    # Each in a transaction of its own, since one could not hold the locks of them all.
    store.cover(map(date.fromisoformat, summary["days"]), singly=True)
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(f"LOCK TABLE {', '.join(_OCCUPIED)} IN EXCLUSIVE MODE")
        refuse_unless_empty()
        rows.write(archive, schema, counts=summary["counts"])
        # Before the commit, so that there is never a database without its key.
        if keys:
            _install(keys)
        check_keys_open()
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            # Autovacuum never does this for a partitioned table.
            for table in sorted(schema.tables):
                cursor.execute(f'ANALYZE "{table}"')
    return summary


def refuse_unless_empty() -> None:
    """Tables with no user and no organisation, as a first start leaves them, count as empty."""
    tables = set(connection.introspection.table_names())
    if connection.vendor == "sqlite":
        fix = "Set CHECKREIN_DATA to a new folder."
    else:
        fix = "Create a new database, and name it in DATABASE_URL."
    with connection.cursor() as cursor:
        for table in tables.intersection(_OCCUPIED):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                raise CommandError(f"The database is not empty: it holds an installation. {fix}")
    foreign = tables - Schema.current().tables - {"django_migrations"}
    if foreign and tables.isdisjoint(_OCCUPIED):
        raise CommandError(f"The database is not empty: it has a table {min(foreign)}. {fix}")


def _refuse_other_key(key: str) -> None:
    if settings.KEY_ENCRYPTION_KEY_FILE:
        return
    try:
        sealing.held_key(sealing.label_of_key(key))
    except ImproperlyConfigured:
        raise CommandError(
            "CHECKREIN_KEY_ENCRYPTION_KEY is not this backup's key. Set it to the one that "
            "`checkrein-server restore FILE --print-keys` prints, or unset it."
        ) from None


def _install(keys: Keys) -> None:
    """Into the data folder, unless the environment has them."""
    wanted = {}
    if (file := settings.KEY_ENCRYPTION_KEY_FILE) and file.at_start != keys["encryption"]:
        # It was probably generated a moment ago, but may be the only copy of another key.
        with suppress(FileExistsError):
            os.link(file.path, file.retired(sealing.label_of_key(file.at_start)))
        wanted[file.path] = keys["encryption"]
    if not os.environ.get("CHECKREIN_SECRET_KEY"):
        wanted[environment.data_folder() / "secret-key"] = keys["secret"]
    for path, key in wanted.items():
        with new_private_file(path) as new:
            new.write(f"{key}\n".encode())
