"""Removes old events: a partition at a time where no organisation keeps any of it, else by row."""

import logging
from collections.abc import Mapping
from datetime import date

from django.db import OperationalError, connection, transaction
from django.db.models import Max

from audit_ingest.models import Event, Span, Stream
from audit_ingest.store.days import between
from audit_ingest.store.partitions import TABLE, Partition, is_partitioned, partitions
from controlplane.orgs.models import Organisation
from controlplane.tenancy import tenant

logger = logging.getLogger(__name__)

_ROWS_A_STATEMENT = 5000


def mark_expired(first_kept: date) -> None:
    """Call first, so that what goes is never taken for missing."""
    expired = Span.objects.filter(day__lt=first_kept).values_list("stream")
    for stream_id, last in expired.annotate(last=Max("last_seq")):
        Stream.objects.filter(id=stream_id, expired_seq__lt=last).update(expired_seq=last)


def drop_expired(first_kept: Mapping[Organisation, date]) -> None:
    """An organisation that is not named keeps everything."""
    if not (first_kept and is_partitioned()):
        return
    for partition in partitions():
        if partition.end > max(first_kept.values()) or _is_needed(partition, first_kept):
            continue
        try:
            with transaction.atomic(), connection.cursor() as cursor:
                # Intake queues behind this lock, so give way to a long query.
                cursor.execute(f"SET LOCAL lock_timeout = '1s'; LOCK TABLE ONLY {TABLE}")
                # A late event may have come since.
                if partition in partitions() and not _is_needed(partition, first_kept):
                    cursor.execute(f"DROP TABLE {partition.name}")
        except OperationalError as error:
            logger.warning("%s was busy, so its rows are deleted: %s", partition.name, error)


def delete_before(first_kept: date) -> None:
    spans = Span.objects.filter(day__lt=first_kept)
    for day in spans.order_by("day").values_list("day", flat=True).distinct():
        rows = Event.objects.filter(between(day, day))
        # Cut by time, which the index seeks on.
        while edge := rows.order_by("ts").values_list("ts", flat=True)[_ROWS_A_STATEMENT:].first():
            rows.filter(ts__lte=edge).delete()
        rows.delete()
        spans.filter(day=day).delete()


def _is_needed(partition: Partition, first_kept: Mapping[Organisation, date]) -> bool:
    for org in Organisation.objects.all():
        first = max(partition.first, first_kept.get(org, partition.first))
        with tenant(org):
            if (
                first < partition.end
                and Span.objects.filter(day__gte=first, day__lt=partition.end).exists()
            ):
                return True
    return False
