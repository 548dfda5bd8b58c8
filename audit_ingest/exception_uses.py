"""Counts the uses of exceptions, from the events that name them."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from uuid import UUID

from audit_ingest.models import Event
from controlplane.exceptions.grants import record_uses
from controlplane.fleet.models import Device


def note_events(device: Device, events: Iterable[Event]) -> None:
    """Call with the new events, inside their transaction. Most batches cost no query."""
    uses: defaultdict[UUID, list[datetime]] = defaultdict(list)
    for event in events:
        for name in set(event.exceptions):
            with suppress(ValueError):
                uses[UUID(name)].append(event.ts)
    if uses:
        record_uses(device, uses)
