"""Counts what the database holds for the current tenant, by other means than intake's own."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.db.models import Count, Q, Sum
from django.db.models.functions import TruncHour

from audit_ingest.loadtest.devices import SimulatedDevice
from audit_ingest.models import (
    NOT_CALLS,
    BundleRollup,
    Event,
    FindingRollup,
    HourlyRollup,
    PendingCount,
)


def against_receipts(devices: Iterable[SimulatedDevice]) -> dict[str, int]:
    """`duplicated` is every row beyond one for each acknowledged event."""
    acknowledged = found = 0
    for device in devices:
        stored = Event.objects.filter(stream=device.source.stream).values_list("hash", flat=True)
        acknowledged += len(device.acknowledged)
        found += len(device.acknowledged.intersection(stored))
    rows = Event.objects.aggregate(all=Count("*"), flagged=Count("id", filter=~Q(flag="")))
    return {
        "acknowledged": acknowledged,
        "lost": acknowledged - found,
        "duplicated": rows["all"] - found,
        "flagged": rows["flagged"],
    }


def unfolded_calls() -> int:
    return int(PendingCount.objects.aggregate(calls=Sum("count", default=0))["calls"])


def rollups_match() -> bool:
    """For generated events, in which the bundle judges every call and a detector matches once."""
    events = Event.objects.annotate(hour=TruncHour("ts"))
    calls = events.exclude(kind__in=NOT_CALLS)
    denials = Count("id", filter=Q(decision="deny"))
    pairs: list[tuple[Iterable[Any], Iterable[Any]]] = [
        (
            calls.values_list("hour", "policy_id", "decision", "agent").annotate(n=Count("*")),
            HourlyRollup.objects.values_list("hour", "rule", "decision", "agent", "count"),
        ),
        (
            calls.values_list("hour", "bundle_digest").annotate(n=Count("*"), denials=denials),
            BundleRollup.objects.values_list("hour", "digest", "calls", "denials"),
        ),
        (
            _findings(events.exclude(dlp_findings=[]).values_list("hour", "dlp_findings")),
            FindingRollup.objects.values_list(
                "hour", "detector", "category", "action", "events", "matches"
            ),
        ),
    ]
    return all(sorted(raw) == sorted(rolled) for raw, rolled in pairs)


def _findings(rows: Iterable[Any]) -> list[tuple[Any, ...]]:
    events: Counter[tuple[Any, ...]] = Counter()
    matches: Counter[tuple[Any, ...]] = Counter()
    for hour, findings in rows:
        for finding in findings:
            key = hour, finding["rule_id"], finding["category"], finding["action"]
            events[key] += 1
            matches[key] += finding["count"]
    return [(*key, events[key], matches[key]) for key in events]
