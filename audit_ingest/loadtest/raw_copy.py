"""The yardstick: PostgreSQL alone loading the very rows that intake has just stored."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import psycopg
from django.db import connection, transaction

from audit_ingest.loadtest.scratch import copy_table
from audit_ingest.loadtest.wire import LoadError, side_by_side
from audit_ingest.models import Event
from controlplane.tenancy import current_org

_EVENTS = Event._meta.db_table
# A stream, and the first and last `seq` of one batch.
Stretch = tuple[str, int, int]


class RawCopy:
    def __init__(self, connections: Sequence[psycopg.Connection[Any]]) -> None:
        self._connections, self._table = connections, copy_table(current_org())
        self._columns = ""

    def load(self, stretches: Sequence[Stretch]) -> float:
        """Each stretch is one binary COPY, and one commit. Returns the seconds that they took."""
        self._columns = self._columns or self._create_table()
        waiting = [self._rows(*stretch) for stretch in stretches]
        statement = f"COPY {self._table} ({self._columns}) FROM STDIN (FORMAT binary)"
        count = len(self._connections)

        def work(lane: int, stop: threading.Event) -> None:
            for rows in waiting[lane::count]:
                if not stop.is_set():
                    with self._connections[lane].cursor().copy(statement) as copy:
                        copy.write(rows)

        return side_by_side(range(count), work)

    def _create_table(self) -> str:
        """Like the partition that took the events: logged, with every index. Lists its columns."""
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT tableoid::regclass::text FROM {_EVENTS} WHERE org_id = %s LIMIT 1",
                [current_org().id],
            )
            if not (partition := cursor.fetchone()):
                raise LoadError("Events were acknowledged, but none is in the database.")
            cursor.execute(f"CREATE TABLE {self._table} (LIKE {partition[0]} INCLUDING ALL)")
            cursor.execute(
                "SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute"
                " WHERE attrelid = %s::regclass AND attnum > 0 AND attgenerated = ''",
                [self._table],
            )
            return str(cursor.fetchone()[0])

    @transaction.atomic
    def _rows(self, stream: str, first: int, last: int) -> bytes:
        query = (
            f"COPY (SELECT {self._columns} FROM {_EVENTS} WHERE org_id = %s AND stream = %s"
            " AND seq BETWEEN %s AND %s ORDER BY seq) TO STDOUT (FORMAT binary)"
        )
        with connection.cursor() as cursor:
            # Names the tenant for this transaction, which a COPY does not.
            cursor.execute("SELECT 1")
            with cursor.copy(query, [current_org().id, stream, first, last]) as copy:
                rows = b"".join(copy)
            if cursor.rowcount != last - first + 1:
                raise LoadError(f"{cursor.rowcount} rows are stored for {last - first + 1} events.")
        return rows


@contextmanager
def raw_copy(connections: int) -> Iterator[RawCopy | None]:
    """None on SQLite. The table goes with the scratch organisation."""
    with ExitStack() as stack:
        if connection.vendor != "postgresql":
            yield None
            return
        options: dict[str, Any] = {**connection.get_connection_params(), "autocommit": True}
        yield RawCopy([stack.enter_context(psycopg.connect(**options)) for _ in range(connections)])
