"""Every query on the event table, so that its storage can change in one place."""

from audit_ingest.store.chains import (
    Link,
    events_of,
    links_at,
    miscounted_days,
    note_spans,
    short_spans,
    stored_ids,
)
from audit_ingest.store.days import start_of
from audit_ingest.store.expiry import delete_before, drop_expired, mark_expired
from audit_ingest.store.filters import ANY_CALL, ANY_DETECTOR, ANY_HELD, Filters
from audit_ingest.store.loading import insert
from audit_ingest.store.partitions import cover, lacks_partition
from audit_ingest.store.reading import HeldRule, find_call, get, held_back, newest
from audit_ingest.store.settling import settle

__all__ = [
    "ANY_CALL",
    "ANY_DETECTOR",
    "ANY_HELD",
    "Filters",
    "HeldRule",
    "Link",
    "cover",
    "delete_before",
    "drop_expired",
    "events_of",
    "find_call",
    "get",
    "held_back",
    "insert",
    "lacks_partition",
    "links_at",
    "mark_expired",
    "miscounted_days",
    "newest",
    "note_spans",
    "settle",
    "short_spans",
    "start_of",
    "stored_ids",
]
