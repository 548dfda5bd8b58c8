"""Bounds a query in time. PostgreSQL plans and locks every partition that a query could touch."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import chain, groupby, repeat

from django.db import connection
from django.db.models import Q

from audit_ingest.models import Span

DAY = timedelta(days=1)
_WINDOW_DAYS = (2, 8)
_WIDEST_WINDOW_DAYS = 32


def start_of(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def between(first: date, last: date) -> Q:
    return Q(ts__gte=start_of(first), ts__lt=start_of(last + DAY))


def on_days(days: Iterable[date]) -> Q:
    """Names the partitions that a lookup needs. SQLite has none, and would take a worse index."""
    if connection.vendor == "sqlite":
        return Q()
    condition = Q(pk__in=[])
    for _, run in groupby(enumerate(sorted(set(days))), lambda pair: pair[1] - pair[0] * DAY):
        adjacent = [day for _, day in run]
        condition |= between(adjacent[0], adjacent[-1])
    return condition


def windows(since: datetime | None = None, until: datetime | None = None) -> Iterator[Q]:
    """Ever wider stretches of the days that have events, newest first."""
    days = Span.objects.order_by("-day").values_list("day", flat=True)
    if since:
        days = days.filter(day__gte=since.date())
    earlier = days.filter(day__lte=until.date()) if until else days
    for width in chain(_WINDOW_DAYS, repeat(_WIDEST_WINDOW_DAYS)):
        if not (last := earlier.first()):
            return
        first = last - (width - 1) * DAY
        yield between(first, last)
        earlier = days.filter(day__lt=first)
