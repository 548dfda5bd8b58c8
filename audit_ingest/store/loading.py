"""Adds events in bulk. PostgreSQL refuses COPY into a table that has row-level security."""

import json
from collections.abc import Collection
from operator import itemgetter
from typing import Any

import msgspec
from django.db import connection, transaction
from psycopg import adapt, postgres, pq

from audit_ingest.models import Event
from audit_ingest.store.partitions import TABLE, is_partitioned

# From this many events on, a temporary table repays what it costs to make.
_STAGED_FROM = 100
_FIELDS = Event._meta.concrete_fields
_NAMES = [field.attname for field in _FIELDS]
_COLUMNS = ", ".join(f'"{name}"' for name in _NAMES)
_values_of = itemgetter(*_NAMES)


def insert(events: Collection[Event]) -> None:
    """Raises an `IntegrityError` that `lacks_partition` if a day has not been `cover`ed."""
    if not is_partitioned():
        Event.objects.bulk_create(events, batch_size=500)
    elif len(events) < _STAGED_FROM:
        _insert_as_json(events)
    else:
        _insert_staged(events)


def _insert_as_json(events: Collection[Event]) -> None:
    rows = [dict(zip(_NAMES, _values_of(vars(event)), strict=True)) for event in events]
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {TABLE} ({_COLUMNS}) "
            f"SELECT {_COLUMNS} FROM json_populate_recordset(NULL::{TABLE}, %s)",
            [json.dumps(rows, default=_as_text, ensure_ascii=False)],
        )


@transaction.atomic(savepoint=False)
def _insert_staged(events: Collection[Event]) -> None:
    types = [str(field.db_type(connection)).partition("(")[0] for field in _FIELDS]
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute(
            "CREATE TEMPORARY TABLE IF NOT EXISTS arriving ON COMMIT DROP "
            f"AS SELECT {_COLUMNS} FROM {TABLE} WHERE false WITH NO DATA"
        )
        cursor.adapters.register_dumper(None, _JsonbDumper)
        with cursor.copy("COPY pg_temp.arriving FROM STDIN (FORMAT binary)") as copy:
            copy.set_types(types)
            for event in events:
                copy.write_row(_values_of(vars(event)))
        cursor.execute(
            f"INSERT INTO {TABLE} ({_COLUMNS}) SELECT * FROM pg_temp.arriving;"
            "TRUNCATE pg_temp.arriving"
        )


class _JsonbDumper(adapt.Dumper):
    """psycopg's own would be a fifth of all that intake does."""

    format, oid = pq.Format.BINARY, postgres.types["jsonb"].oid

    def dump(self, obj: Any) -> bytes:
        return b"\x01" + msgspec.json.encode(obj)


def _as_text(value: object) -> str:
    return f"\\x{value.hex()}" if isinstance(value, bytes | memoryview) else str(value)
