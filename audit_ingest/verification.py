"""Checks stored events against their own lines, and the lines against their hash chains."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Literal

from agent_client import limits
from audit_ingest import store
from audit_ingest.models import UNPLACED, Event, Flag, Stream
from audit_ingest.parsing import claimed_time, parse_line
from audit_ingest.retention import first_day_kept
from controlplane.fleet.models import Device
from controlplane.tenancy import current_org

# The server decides these. Every other column follows from the line.
_OURS = {"ts", "flag", "status", "line"}
_FROM_THE_LINE = [f.attname for f in Event._meta.concrete_fields if f.attname not in _OURS]


@dataclass(frozen=True, kw_only=True)
class Problem:
    # `never_arrived` was flagged as a gap on arrival. `missing` was stored once.
    kind: Literal["altered", "missing", "never_arrived", "miscounted"]
    detail: str
    stream: str = ""
    first_seq: int = 0
    last_seq: int = 0
    event: str = ""


@dataclass
class Verification:
    """Iterate over it for the problems. The counts grow meanwhile."""

    streams: int = field(default=0, init=False)
    events: int = field(default=0, init=False)

    def __iter__(self) -> Iterator[Problem]:
        for stream in Stream.objects.order_by("key").iterator():
            self.streams += 1
            yield from self._of_stream(stream)
        for day, stored, found in store.miscounted_days(first_day_kept(current_org())):
            detail = f"{stored:,} events were stored for {day}, and {found:,} are there."
            yield Problem(kind="miscounted", detail=detail)

    def _of_stream(self, stream: Stream) -> Iterator[Problem]:
        before: list[Event] = []
        last = 0
        for seq, group in groupby(self._checked(stream), attrgetter("seq")):
            if not seq:
                yield from (problem for event in group for problem in _against_line(event))
                continue
            rivals = list(group)
            if seq > last + 1:
                was_known = any(event.flag for event in rivals)
                yield from _absent(stream, last + 1, seq - 1, was_known=was_known)
            elif before:
                yield from _against_successors(before, rivals)
            for event in rivals:
                yield from _against_line(event)
            before, last = rivals, seq
        if last < stream.head_seq:
            yield from _absent(stream, last + 1, stream.head_seq, was_known=False)
        elif before and all(event.hash != stream.head_hash for event in before):
            yield _altered(before[0], "It is not the event that its stream ends with.")

    def _checked(self, stream: Stream) -> Iterator[Event]:
        for event in store.events_of(stream):
            self.events += 1
            yield event


def _against_line(event: Event) -> Iterator[Problem]:
    line = bytes(event.line)
    if len(line) == limits.EVENT_BYTES and event.flag == Flag.INVALID:
        # Only its start was kept.
        return
    device = Device(id=event.device_id, org=current_org())
    read = parse_line(line, device=device, received_at=event.received_at)
    if read.hash != event.hash:
        yield _altered(event, "Its line does not have the hash that it arrived with.")
        return
    changed = [name for name in _FROM_THE_LINE if getattr(event, name) != getattr(read, name)]
    if event.ts not in (event.received_at, claimed_time(read.claimed_ts)):
        changed.append("ts")
    if event.status not in (read.status, "ran", "failed"):
        changed.append("status")
    if changed:
        yield _altered(event, f"Its line disagrees with its columns: {', '.join(changed)}.")


def _against_successors(events: Sequence[Event], after: Sequence[Event]) -> Iterator[Problem]:
    # These did not fit when they arrived, and say so.
    if any(event.flag in (Flag.FORK, Flag.INVALID) for event in (*events, *after)):
        return
    if not {event.hash for event in events} & {event.prev for event in after}:
        yield _altered(events[0], "It is not the event that the next one follows.")


def _absent(stream: Stream, first: int, last: int, *, was_known: bool) -> Iterator[Problem]:
    if last > stream.expired_seq:
        # Retention may have passed since this stream was read.
        stream.refresh_from_db(fields=["expired_seq"])
    if first <= (expired := min(last, stream.expired_seq)):
        # A clock that went back lets a later place expire before those that are still kept.
        for span in store.short_spans(stream, first, expired, since=first_day_kept(current_org())):
            yield _hole(stream, max(first, span.first_seq), min(expired, span.last_seq))
    if last > stream.expired_seq:
        yield _hole(stream, max(first, stream.expired_seq + 1), last, was_known=was_known)


def _hole(stream: Stream, first: int, last: int, *, was_known: bool = False) -> Problem:
    return Problem(
        kind="never_arrived" if was_known else "missing",
        detail="Flagged as a gap on arrival." if was_known else "Stored once, and gone.",
        stream=stream.key,
        first_seq=first,
        last_seq=last,
    )


def _altered(event: Event, detail: str) -> Problem:
    place = {"stream": event.stream or UNPLACED, "event": str(event.id)}
    return Problem(kind="altered", detail=detail, first_seq=event.seq, last_seq=event.seq, **place)
