"""Hourly counts, which charts read in place of events.

Intake writes a batch's counts in the batch's own transaction. A task later adds them to the
rollups and deletes them in one transaction, so each is counted once however often it runs.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any, Literal, NamedTuple

from django.db import transaction
from django.db.models import Sum

from agent_client.engine.layer import GROUP_LAYER, ORGANISATION_LAYER
from audit_ingest.models import (
    NOT_CALLS,
    BundleRollup,
    Event,
    FindingRollup,
    HourlyRollup,
    PendingBundleCount,
    PendingCount,
    PendingFindingCount,
)
from controlplane.orgs.access import Actor, Scope
from controlplane.tenancy import current_org

Row = dict[str, Any]

_ROWS_A_TRANSACTION = 1000
# A device chooses what it reports. Capped, no sum comes near a column's limit.
_MOST_MATCHES = 2**31
# Of the denials that no layer gives, this is the one that a slow pattern in a policy causes.
_TOO_SLOW = "checkrein:deadline"
_STRICTNESS = {"mask": 1, "block": 2}


class _Call(NamedTuple):
    day: date
    hour: int
    rule: str
    decision: str
    agent: str
    layer: str
    digest: str

    @property
    def start(self) -> datetime:
        return datetime.combine(self.day, time(self.hour), UTC)


@dataclass(frozen=True)
class _Series:
    pending: type[Any]
    rollup: type[Any]
    # The first two are the ones to look existing rows up by.
    keys: tuple[str, ...]
    sums: tuple[str, ...]

    def added_up(self, rows: Iterable[Row]) -> list[Row]:
        groups: defaultdict[tuple[Any, ...], Counter[str]] = defaultdict(Counter)
        for row in rows:
            groups[self.key(row)].update({name: row[name] for name in self.sums})
        return [dict(zip(self.keys, key, strict=True)) | sums for key, sums in groups.items()]

    def key(self, row: Row) -> tuple[Any, ...]:
        return tuple(row[name] for name in self.keys)

    def note(self, rows: Iterable[Row]) -> None:
        self.pending.objects.bulk_create(self.pending(**row) for row in self.added_up(rows))

    @transaction.atomic
    def fold_some(self) -> None:
        current_org().lock()
        pending = list(self.pending.objects.order_by(self.keys[0]).values()[:_ROWS_A_TRANSACTION])
        near = {f"{name}__in": {row[name] for row in pending} for name in self.keys[:2]}
        touched = set(map(self.key, pending))
        old = [
            row for row in self.rollup.objects.filter(**near).values() if self.key(row) in touched
        ]
        self.rollup.objects.bulk_create(
            [self.rollup(**row) for row in self.added_up(old + pending)],
            update_conflicts=True,
            unique_fields=["org", *self.keys],
            update_fields=self.sums,
        )
        self.pending.objects.filter(id__in=[row["id"] for row in pending]).delete()


_DECISIONS = _Series(PendingCount, HourlyRollup, ("hour", "rule", "decision", "agent"), ("count",))
_FINDINGS = _Series(
    PendingFindingCount,
    FindingRollup,
    ("hour", "detector", "category", "action"),
    ("events", "matches"),
)
_BUNDLES = _Series(PendingBundleCount, BundleRollup, ("hour", "digest"), ("calls", "denials"))


def note_events(events: Sequence[Event]) -> None:
    # Counted first, since a batch has few kinds of call.
    calls = Counter(
        _Call(e.ts.date(), e.ts.hour, e.policy_id, e.decision, e.agent, e.layer, e.bundle_digest)
        for e in events
        if e.kind not in NOT_CALLS
    ).items()
    _DECISIONS.note(_count_decision(call, count) for call, count in calls)
    _BUNDLES.note(_count_for_bundle(call, count) for call, count in calls if _met_a_bundle(call))
    _FINDINGS.note(row for event in events if event.dlp_findings for row in count_findings(event))


def count_findings(event: Event) -> Iterator[Row]:
    """A detector that several layers report counts once, under its strictest action."""
    findings = sorted(event.dlp_findings, key=lambda each: _STRICTNESS.get(each["action"], 0))
    for detector, finding in {each["rule_id"]: each for each in findings}.items():
        yield {
            "hour": hour_of(event.ts),
            "detector": detector,
            "category": finding["category"][:64],
            "action": finding["action"][:16],
            "events": 1,
            "matches": min(finding["count"], _MOST_MATCHES),
        }


def fold_pending() -> None:
    """As much as is pending now. What comes meanwhile has its own message, and waits its turn."""
    for series in (_DECISIONS, _FINDINGS, _BUNDLES):
        for _ in range(0, series.pending.objects.count(), _ROWS_A_TRANSACTION):
            series.fold_some()


def delete_before(start: datetime) -> None:
    for series in (_DECISIONS, _FINDINGS, _BUNDLES):
        for model in series.pending, series.rollup:
            model.objects.filter(hour__lt=start).delete()


def totals(
    *, actor: Actor, since: datetime, by: Iterable[Literal["hour", "rule", "decision", "agent"]]
) -> list[Row]:
    """One row for each group, with its `total`, largest first. Starts at the hour of `since`."""
    actor.require(Scope.AUDIT_READ)
    groups = HourlyRollup.objects.filter(hour__gte=hour_of(since)).values(*by)
    return [dict(row) for row in groups.annotate(total=Sum("count")).order_by("-total")]


def hour_of(moment: datetime) -> datetime:
    return moment.replace(minute=0, second=0, microsecond=0)


def _count_decision(call: _Call, count: int) -> Row:
    labels = {"rule": call.rule, "decision": call.decision, "agent": call.agent}
    return {"hour": call.start, **labels, "count": count}


def _met_a_bundle(call: _Call) -> bool:
    """A quarantine, say, denies a call before any policy sees it."""
    return bool(call.digest and (call.layer or call.decision != "deny" or call.rule == _TOO_SLOW))


def _count_for_bundle(call: _Call, count: int) -> Row:
    is_ours = call.layer in (ORGANISATION_LAYER, GROUP_LAYER, "")
    denials = count if call.decision == "deny" and is_ours else 0
    return {"hour": call.start, "digest": call.digest, "calls": count, "denials": denials}
