"""Finds events: by filters, newest first, or one by one."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import OperationalError, connection, transaction
from django.db.models import Count, Max, Q, QuerySet, prefetch_related_objects
from psycopg.errors import QueryCanceled

from audit_ingest.models import Event
from audit_ingest.store import search_view
from audit_ingest.store.days import on_days, windows
from audit_ingest.store.filters import ANY_DETECTOR, Filters, content_condition, ordered_conditions
from audit_ingest.store.lookups import own_events
from audit_ingest.store.partitions import is_partitioned
from controlplane.fleet.models import Device

SEARCH_SECONDS = 20
# Text that is common fills a page from this many of the newest events, faster than its index can.
_PROBED_ROWS = 5000
_TRIGRAM = re.compile(r"[^\W_]{3}|[^\W_][\W_]+[^\W_]")
_NEWEST = ("-ts", "-id")
_DEVICE = Event.device.field
Position = tuple[datetime, UUID]


@dataclass(frozen=True)
class HeldRule:
    rule: str
    # What it would have done: `deny`, `ask` or `warn`.
    decision: str
    calls: int
    people: int
    devices: int
    last_at: datetime
    examples: list[Event]


def get(event_id: UUID) -> Event:
    """Raises `Event.DoesNotExist`."""
    for window in windows():
        for event in own_events().filter(window, id=event_id):
            prefetch_related_objects([event], "device")
            return event
    raise Event.DoesNotExist


def find_call(device_id: UUID, local_id: str) -> Event | None:
    for window in windows():
        if event := own_events().filter(window, device=device_id, local_id=local_id).first():
            return event
    return None


def newest(filters: Filters, *, before: Position | None, limit: int) -> list[Event]:
    older, until = Q(), filters.until
    if before:
        ts, event_id = before
        # The first condition is the one that an index can seek on.
        older, until = Q(ts__lte=ts) & (Q(ts__lt=ts) | Q(id__lt=event_id)), min(ts, until or ts)
    conditions, content = ordered_conditions(filters), content_condition(filters)
    is_indexed = is_partitioned() and (
        filters.detector not in ("", ANY_DETECTOR) or _TRIGRAM.search(filters.q)
    )
    found: list[Event] = []
    deadline = time.monotonic() + SEARCH_SECONDS
    for number, window in enumerate(windows(filters.since, until)):
        wanted = limit - len(found)
        matches: set[Event] = set()
        for condition in conditions:
            rows = Event.objects.filter(window, older, condition).defer("line")
            with _time_limit(deadline):
                if is_indexed:
                    matches.update(_by_content(rows, content, wanted, probes=number == 0))
                else:
                    matches.update(rows.filter(content).order_by(*_NEWEST)[:wanted])
        found += sorted(matches, key=attrgetter("ts", "id"), reverse=True)[:wanted]
        if len(found) == limit:
            break
    devices = Device.objects.in_bulk({event.device_id for event in found})
    for event in found:
        _DEVICE.set_cached_value(event, devices[event.device_id])
    return found


def held_back(condition: Q, *, rules: int, examples: int) -> list[HeldRule]:
    """What monitor mode held back among these events, which must be bounded in time."""
    held = Event.objects.filter(~Q(monitored=""), condition)
    rows = held.values("policy_id", "monitored").annotate(
        calls=Count("id"),
        people=Count("user", distinct=True),
        devices=Count("device", distinct=True),
        last_at=Max("ts"),
    )
    latest = held.defer("line").order_by(*_NEWEST)
    return [
        HeldRule(
            rule=row["policy_id"],
            decision=row["monitored"],
            calls=row["calls"],
            people=row["people"],
            devices=row["devices"],
            last_at=row["last_at"],
            examples=list(
                latest.filter(policy_id=row["policy_id"], monitored=row["monitored"])[:examples]
            ),
        )
        for row in rows.order_by("-calls", "policy_id")[:rules]
    ]


def _by_content(rows: QuerySet[Event], content: Q, wanted: int, *, probes: bool) -> list[Event]:
    """The planner cannot tell rare text from common, so each has a query of its own."""
    found: list[Event] = []
    if probes:
        edge = rows.order_by("-ts").values_list("ts", flat=True)[_PROBED_ROWS:].first()
        recent = rows.filter(ts__gte=edge) if edge else rows
        found = list(recent.filter(content).order_by(*_NEWEST)[:wanted])
        if len(found) == wanted or not edge:
            return found
        rows = rows.filter(ts__lt=edge)
    places = search_view.newest_places(rows.filter(content), wanted - len(found))
    near = on_days(ts.date() for ts, _ in places)
    # Read from the table itself, so that its policy has the last word.
    return found + list(own_events().filter(near, id__in=[pk for _, pk in places]).defer("line"))


@contextmanager
def _time_limit(deadline: float) -> Iterator[None]:
    if not is_partitioned():
        yield
        return
    try:
        with transaction.atomic():
            with connection.cursor() as cursor:
                left = max(int((deadline - time.monotonic()) * 1000), 1)
                cursor.execute("SET LOCAL statement_timeout = %s", [left])
            yield
    except OperationalError as error:
        if not isinstance(error.__cause__, QueryCanceled):
            raise
        raise ValidationError(
            f"This search took over {SEARCH_SECONDS} seconds. Narrow its time range, or search "
            "for a word of at least three letters."
        ) from error
