"""What a policy's monitor mode would have blocked, by rule."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Max, Q
from django.utils import timezone

from agent_client.allowances.pause import PAUSE_NOTE
from audit_ingest.models import Event
from bundles.models import Bundle
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.models import Policy

DAYS = (1, 7, 30)
_MOST_RULES = 100
_EXAMPLES = 3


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


def report_monitored(*, actor: Actor, policy: Policy, days: int = 7) -> list[HeldRule]:
    """The most frequent first. What only a pause held back is left out."""
    actor.require(Scope.AUDIT_READ)
    bundles = Bundle.objects.filter(Q(version__policy=policy) | Q(group_version__policy=policy))
    held = Event.objects.filter(
        ~Q(monitored=""),
        ~Q(reason__endswith=PAUSE_NOTE),
        ts__gte=timezone.now() - timedelta(days=days),
        layer=policy.layer,
        decision__in=("allow", "warn"),
        bundle_digest__in=bundles.values("digest"),
    )
    rows = held.values_list("policy_id", "monitored").annotate(
        calls=Count("id"),
        people=Count("user", distinct=True),
        devices=Count("device", distinct=True),
        last_at=Max("ts"),
    )
    newest = held.defer("line").order_by("-ts", "-id")

    def examples(rule: str, decision: str) -> list[Event]:
        return list(newest.filter(policy_id=rule, monitored=decision)[:_EXAMPLES])

    return [
        HeldRule(rule, would, calls, people, devices, last_at, examples(rule, would))
        for rule, would, calls, people, devices, last_at in rows.order_by("-calls", "policy_id")[
            :_MOST_RULES
        ]
    ]
