"""What a policy's monitor mode would have blocked, by rule."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from agent_client.allowances.pause import PAUSE_NOTE
from audit_ingest import store
from bundles.models import Bundle
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.models import Policy

DAYS = (1, 7, 30)
_MOST_RULES = 100
_EXAMPLES = 3


def report_monitored(*, actor: Actor, policy: Policy, days: int = 7) -> list[store.HeldRule]:
    """The most frequent first. What only a pause held back is left out."""
    actor.require(Scope.AUDIT_READ)
    bundles = Bundle.objects.filter(Q(version__policy=policy) | Q(group_version__policy=policy))
    held = ~Q(reason__endswith=PAUSE_NOTE) & Q(
        ts__gte=timezone.now() - timedelta(days=days),
        layer=policy.layer,
        decision__in=("allow", "warn"),
        bundle_digest__in=bundles.values("digest"),
    )
    return store.held_back(held, rules=_MOST_RULES, examples=_EXAMPLES)
