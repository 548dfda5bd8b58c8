"""Adds events, and the one thing that changes in a stored event: its status."""

import json
from collections import defaultdict
from collections.abc import Collection
from datetime import date
from operator import attrgetter
from uuid import UUID

from django.db import connection
from django.db.models import F
from django.db.models.functions import Greatest, Least

from audit_ingest.models import NOT_CALLS, Event, Span, Stream
from audit_ingest.store.days import DAY, on_days
from audit_ingest.store.partitions import TABLE, is_partitioned

_COLUMNS = [field.attname for field in Event._meta.concrete_fields]
_values_of = attrgetter(*_COLUMNS)
# PostgreSQL refuses COPY under row-level security. One JSON parameter is the next cheapest.
_INSERT = f"INSERT INTO {TABLE} SELECT * FROM json_populate_recordset(NULL::{TABLE}, %s)"


def insert(events: Collection[Event]) -> None:
    """Raises an `IntegrityError` that `lacks_partition` if a day has not been `cover`ed."""
    if not is_partitioned():
        Event.objects.bulk_create(events, batch_size=500)
        return
    rows = [dict(zip(_COLUMNS, _values_of(event), strict=True)) for event in events]
    with connection.cursor() as cursor:
        cursor.execute(_INSERT, [json.dumps(rows, default=_as_text, ensure_ascii=False)])


def note_spans(stream: Stream, events: Collection[Event]) -> None:
    """Call with the stream's new events, while holding its lock."""
    by_day: defaultdict[date, list[int]] = defaultdict(list)
    for event in events:
        by_day[event.day].append(event.seq)
    for day, seqs in by_day.items():
        first, last, count = min(seqs), max(seqs), len(seqs)
        if not Span.objects.filter(stream=stream, day=day).update(
            first_seq=Least("first_seq", first),
            last_seq=Greatest("last_seq", last),
            events=F("events") + count,
        ):
            Span.objects.create(
                stream=stream, day=day, first_seq=first, last_seq=last, events=count
            )


def settle(device_id: UUID, fresh: Collection[Event]) -> list[Event]:
    """Give calls the status that later events report, and return the denied ones that ran.

    Call it before inserting `fresh`: most calls come with their result, and so cost no query.
    On PostgreSQL, a stored call is looked for on its result's day and the two beside it.
    """
    # Of two reports, `ran` stands.
    reports = {e.settles: e for s in ("failed", "ran") for e in fresh if e.status == s}
    reports.pop("", None)
    calls = [event for event in fresh if event.local_id in reports and event.kind not in NOT_CALLS]
    earlier: list[Event] = []
    if missing := reports.keys() - {call.local_id for call in calls}:
        near = on_days(reports[name].day + n * DAY for name in missing for n in (-1, 0, 1))
        stored = Event.objects.filter(near, device=device_id, local_id__in=missing)
        needed = stored.only("local_id", "ts", "agent", "kind", "decision", "status")
        earlier = [call for call in needed if call.kind not in NOT_CALLS and call.status != "ran"]
    for call in calls + earlier:
        call.status = call.status if call.status == "ran" else reports[call.local_id].status
    for status in {call.status for call in earlier}:
        settled = [call for call in earlier if call.status == status]
        rows = Event.objects.filter(on_days(call.day for call in settled), device=device_id)
        rows = rows.filter(local_id__in=[call.local_id for call in settled])
        rows.exclude(kind__in=NOT_CALLS).exclude(status="ran").update(status=status)
    return [call for call in calls + earlier if call.ran_anyway]


def _as_text(value: object) -> str:
    return f"\\x{value.hex()}" if isinstance(value, bytes) else str(value)
