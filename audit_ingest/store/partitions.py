"""The event table's partitions on PostgreSQL: one for each UTC day."""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import NamedTuple

from django.db import IntegrityError, connection, transaction
from django.utils import timezone
from psycopg.errors import CheckViolation

from audit_ingest.models import Event
from audit_ingest.store.days import DAY, start_of
from controlplane.row_security.policies import force

TABLE = Event._meta.db_table
# A whole gap in the past gets one partition, and the first reaches back this far.
_EARLIEST = date(2000, 1, 1)


class Partition(NamedTuple):
    name: str
    first: date
    # The day after its last.
    end: date


def is_partitioned() -> bool:
    return connection.vendor == "postgresql"


def partitions() -> list[Partition]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT relname, pg_get_expr(relpartbound, oid) FROM pg_class "
            "WHERE oid IN (SELECT inhrelid FROM pg_inherits WHERE inhparent = %s::regclass)",
            [TABLE],
        )
        return [Partition(name, *map(_day, bounds.split("'")[1::2])) for name, bounds in cursor]


def lacks_partition(error: IntegrityError) -> bool:
    cause = error.__cause__
    return isinstance(cause, CheckViolation) and not cause.diag.constraint_name


def cover(days: Iterable[date], *, singly: bool = False) -> None:
    """Makes sure that events of these days can be stored.

    Unless `singly`, a past day takes the whole gap around it, so that wrong clocks cannot make
    hundreds of partitions.
    """
    if not is_partitioned():
        return
    known = partitions()
    for day in sorted(set(days)):
        if _covers(known, day):
            continue
        with transaction.atomic(), connection.cursor() as cursor:
            # Those who add partitions take turns. Reads and writes go on.
            cursor.execute(f"LOCK TABLE ONLY {TABLE} IN SHARE UPDATE EXCLUSIVE MODE")
            if not _covers(known := partitions(), day):
                known.append(new := _to_cover(known, day, singly=singly))
                # Creating it as a partition would stop them.
                cursor.execute(
                    f"CREATE TABLE {new.name} (LIKE {TABLE} INCLUDING CONSTRAINTS);"
                    f"{force(new.name)};"
                    f"ALTER TABLE {TABLE} ATTACH PARTITION {new.name} FOR VALUES FROM (%s) TO (%s)",
                    [start_of(new.first).isoformat(), start_of(new.end).isoformat()],
                )


def _covers(known: list[Partition], day: date) -> bool:
    return any(each.first <= day < each.end for each in known)


def _to_cover(known: list[Partition], day: date, *, singly: bool) -> Partition:
    first, end, today = day, day + DAY, timezone.now().date()
    if day < today and not singly:
        first = max((each.end for each in known if each.end <= day), default=min(_EARLIEST, day))
        end = min([today, *(each.first for each in known if each.first > day)])
    return Partition(f"{TABLE}_{first:%Y%m%d}", first, end)


def _day(bound: str) -> date:
    return datetime.fromisoformat(bound).astimezone(UTC).date()
