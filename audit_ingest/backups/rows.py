"""Reads and writes every table, one organisation at a time, as row-level security demands."""

from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any
from uuid import UUID

from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import Q, QuerySet

from audit_ingest import store
from audit_ingest.backups.archive import Archive, Row, Summary, Table
from audit_ingest.backups.schema import EVENT, ORGANISATION, Schema, stored_fields
from audit_ingest.store.whole import stretches
from controlplane.orgs.models import Organisation
from controlplane.tenancy import tenant

_ROWS_A_BATCH = 250
_BYTES_A_BATCH = 2 << 20


@contextmanager
def snapshot() -> Iterator[Schema]:
    """One view of the database that does not change, and that no write of a row waits for."""
    ours = sorted(Schema.current().tables.intersection(connection.introspection.table_names()))
    with _reading_at_length(), transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            # No snapshot hides a migration or a dropped partition, so these must wait.
            for table in ours:
                cursor.execute(f'LOCK TABLE ONLY "{table}" IN ACCESS SHARE MODE')
        yield Schema.of_database()


def read(schema: Schema, summary: Summary) -> Generator[Table | tuple[Any, ...], None, None]:
    """Call inside `snapshot`. It fills in `summary` when it has read the last row."""
    expected, found, days = Counter[str](), Counter[str](), set()
    for org_id, rows in _parts(schema):
        label, columns = rows.model._meta.label, [f.attname for f in stored_fields(rows.model)]
        with _as(org_id), _letting_go():
            # This also names the tenant for the cursor below, which cannot do so itself.
            if not (count := rows.count()):
                continue
            expected[label] += count
            yield Table(model=label, org=org_id, columns=columns)
            time = columns.index("ts") if label == EVENT else None
            for row in rows.values_list(*columns).iterator(_ROWS_A_BATCH):
                found[label] += 1
                if time is not None:
                    days.add(row[time].date())
                yield row
    _compare(expected, found)
    summary["counts"], summary["days"] = dict(found), sorted(map(str, days))


def write(archive: Archive, schema: Schema, *, counts: dict[str, int]) -> None:
    """Call inside a transaction, on a database that has no organisation."""
    with connection.cursor() as cursor:
        # What `migrate` or a first start has put there, such as content types and a setup link.
        for model in schema.shared:
            cursor.execute(f'DELETE FROM "{model._meta.db_table}"')
        for table, batch in archive.batches(most_rows=_ROWS_A_BATCH, most_bytes=_BYTES_A_BATCH):
            try:
                with _as(table["org"]):
                    _insert(schema, table, batch)
            except (DataError, IntegrityError, ValueError) as error:
                problem = str(error).partition("\n")[0]
                raise CommandError(
                    f"The database refuses a row of {table['model']}, so nothing was copied: "
                    f"{problem}"
                ) from error
        for statement in connection.ops.sequence_reset_sql(no_style(), schema.shared):
            cursor.execute(statement)
    found = Counter[str]()
    for org_id, rows in _parts(schema):
        with _as(org_id), _letting_go():
            found[rows.model._meta.label] += rows.count()
    _compare(Counter(counts), found)


def _parts(schema: Schema) -> Iterator[tuple[str | None, QuerySet[Any]]]:
    """Between them, these hold every row once."""
    for model in schema.shared:
        yield None, QuerySet(model)
    times = stretches()
    for org_id in list(QuerySet(schema.models[ORGANISATION]).values_list("id", flat=True)):
        for model in schema.per_org:
            for stretch in times if model._meta.label == EVENT else [Q()]:
                yield str(org_id), QuerySet(model).filter(stretch, org_id=org_id)


def _insert(schema: Schema, table: Table, batch: list[Row]) -> None:
    model = schema.models[table["model"]]
    fields = [model._meta.get_field(column) for column in table["columns"]]
    rows = [list(map(_value, fields, row)) for row in batch]
    if table["model"] == EVENT and schema.is_current:
        store.insert([model(**dict(zip(table["columns"], row, strict=True))) for row in rows])
        return
    # Not `bulk_create`, which would give each `auto_now` field the present time.
    columns = ",".join(f'"{field.column}"' for field in fields)
    places = ",".join([f"({','.join(['%s'] * len(fields))})"] * len(rows))
    values = [
        field.get_db_prep_save(value, connection)
        for row in rows
        for field, value in zip(fields, row, strict=True)
    ]
    with connection.cursor() as cursor:
        cursor.execute(f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES {places}', values)


def _value(field: Any, stored: object) -> object:
    value = None if stored is None else field.to_python(stored)
    return bytes(value) if isinstance(value, memoryview) else value


def _compare(expected: Counter[str], found: Counter[str]) -> None:
    for label in sorted(expected | found):
        if expected[label] != found[label]:
            raise CommandError(
                f"{label} has {expected[label]:,} rows, but its copy has {found[label]:,}. "
                "The copy was discarded."
            )


def _as(org_id: str | None) -> AbstractContextManager[None]:
    return tenant(Organisation(id=UUID(org_id))) if org_id else nullcontext()


@contextmanager
def _letting_go() -> Iterator[None]:
    """Frees the locks of a read. Those on a year's partitions and indexes would not all fit."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@contextmanager
def _reading_at_length() -> Iterator[None]:
    """Sets aside two settings that suit requests: no cursors, and SQLite's write lock at once."""
    database: Any = connection
    database.ensure_connection()
    before = database.settings_dict
    database.settings_dict = before | {"DISABLE_SERVER_SIDE_CURSORS": False}
    mode, database.transaction_mode = getattr(database, "transaction_mode", None), "DEFERRED"
    try:
        yield
    finally:
        database.settings_dict, database.transaction_mode = before, mode
