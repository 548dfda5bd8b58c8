"""Every query on the event table, so that its storage can change in one place."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from audit_ingest.models import NOT_CALLS, RESULT, Event, Finding

ANY_DETECTOR = "*"
ANY_CALL = "call"
ANY_HELD = "any"


@dataclass(frozen=True, kw_only=True)
class Filters:
    """What is empty does not filter. `since` is included and `until` is not."""

    since: datetime | None = None
    until: datetime | None = None
    # An id or a name.
    device: str = ""
    user: str = ""
    agent: str = ""
    # `Bash`, or `Bash:git`.
    tool: str = ""
    decision: str = ""
    status: str = ""
    rule: str = ""
    # The id of a detector or a DLP rule that matched, or ANY_DETECTOR.
    detector: str = ""
    # One of KINDS, or ANY_CALL. Results are left out unless this or `flag` asks for them.
    kind: str = ""
    flag: str = ""
    # The decision that monitor mode or a pause held back, or ANY_HELD.
    monitored: str = ""
    # The id of an exception that the call used.
    exception: UUID | None = None
    q: str = ""


class Link(NamedTuple):
    hash: str
    prev: str


def insert(events: Collection[Event]) -> None:
    Event.objects.bulk_create(events, batch_size=500)
    findings = (
        Finding(event_id=event.id, detector=detector)
        for event in events
        for detector in {finding["rule_id"] for finding in event.dlp_findings}
    )
    Finding.objects.bulk_create(findings, batch_size=500)


def settle(device_id: UUID, fresh: Collection[Event]) -> list[Event]:
    """Give calls the status that later events report, and return the denied ones that ran.

    Call it before inserting `fresh`: most calls come with their result, and so cost no query.
    """
    # Of two reports, `ran` stands.
    reported = {e.settles: s for s in ("failed", "ran") for e in fresh if e.status == s}
    reported.pop("", None)
    calls = [event for event in fresh if event.local_id in reported and event.kind not in NOT_CALLS]
    earlier: list[Event] = []
    if missing := reported.keys() - {call.local_id for call in calls}:
        stored = Event.objects.filter(device=device_id, local_id__in=missing)
        needed = stored.only("local_id", "ts", "agent", "kind", "decision", "status")
        earlier = [call for call in needed if call.kind not in NOT_CALLS and call.status != "ran"]
    for call in calls + earlier:
        call.status = call.status if call.status == "ran" else reported[call.local_id]
    for status in {call.status for call in earlier}:
        names = [call.local_id for call in earlier if call.status == status]
        settled = Event.objects.filter(device=device_id, local_id__in=names)
        settled.exclude(kind__in=NOT_CALLS).exclude(status="ran").update(status=status)
    return [call for call in calls + earlier if call.ran_anyway]


def stored_ids(events: Sequence[Event]) -> set[UUID]:
    """Of those events, which share a stream."""
    # Given only a list of ids, SQLite prefers to read the organisation's whole index.
    near = Event.objects.filter(stream=events[0].stream, seq__in={event.seq for event in events})
    return set(near.filter(id__in=[event.id for event in events]).values_list("id", flat=True))


def links_at(stream: str, seqs: Collection[int]) -> defaultdict[int, list[Link]]:
    links: defaultdict[int, list[Link]] = defaultdict(list)
    rows = Event.objects.filter(stream=stream, seq__in=seqs).values_list("seq", "hash", "prev")
    for seq, line_hash, prev in rows:
        links[seq].append(Link(line_hash, prev))
    return links


def get(event_id: UUID) -> Event:
    return Event.objects.select_related("device").get(id=event_id)


def newest(filters: Filters, *, before: tuple[datetime, UUID] | None, limit: int) -> list[Event]:
    events = Event.objects.filter(_matching(filters))
    if before:
        ts, event_id = before
        # The first condition is the one that an index can seek on.
        events = events.filter(Q(ts__lte=ts), Q(ts__lt=ts) | Q(id__lt=event_id))
    return list(events.select_related("device").defer("line").order_by("-ts", "-id")[:limit])


def _matching(filters: Filters) -> Q:
    lookups = {
        "ts__gte": filters.since,
        "ts__lt": filters.until,
        "user": filters.user,
        "agent": filters.agent,
        "decision": filters.decision,
        "status": filters.status,
        "policy_id": filters.rule,
        "flag": filters.flag,
        "subject__icontains": filters.q,
    }
    condition = Q(**{lookup: value for lookup, value in lookups.items() if value})
    if filters.kind == ANY_CALL:
        condition &= ~Q(kind__in=NOT_CALLS)
    elif filters.kind:
        condition &= Q(kind=filters.kind)
    elif not filters.flag:
        condition &= ~Q(kind=RESULT)
    if filters.tool:
        tool, _, method = filters.tool.partition(":")
        action = Q(tool=tool) if method in ("", "*") else Q(tool=tool, method=method)
        condition &= action | Q(tool=filters.tool) | Q(host_tool=filters.tool)
    if filters.monitored:
        # The first half is what the partial index knows.
        held = Q() if filters.monitored == ANY_HELD else Q(monitored=filters.monitored)
        condition &= ~Q(monitored="") & held
    if filters.exception:
        condition &= Q(exceptions__icontains=str(filters.exception))
    if filters.detector:
        findings = Finding.objects.values("event")
        if filters.detector != ANY_DETECTOR:
            findings = findings.filter(detector=filters.detector)
        condition &= Q(id__in=findings)
    if filters.device:
        try:
            condition &= Q(device=UUID(filters.device))
        except ValueError:
            condition &= Q(device__name=filters.device)
    return condition
