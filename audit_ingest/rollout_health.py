"""How a rollout is going, from heartbeats and rollups, and halting one that denies too much."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import Count, Q, Sum

from audit_ingest.models import BundleRollup
from audit_ingest.rollups import hour_of
from bundles import rollouts
from bundles.compiling import digests_with
from controlplane.fleet.models import Device
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.models import Rollout
from controlplane.tenancy import current_org

# How long before a rollout the previous version's calls are counted from.
LOOK_BACK = timedelta(days=7)


class Rate(NamedTuple):
    calls: int
    denials: int

    @property
    def percent(self) -> float:
        return 100 * self.denials / self.calls if self.calls else 0


@dataclass(frozen=True)
class Health:
    # Those that the policy governs, those that should have this version, and those that do.
    devices: int
    targeted: int
    adopted: int
    # Those whose client cannot read it.
    too_old: int
    rate: Rate
    previous_rate: Rate


def health_of(*, actor: Actor, rollout: Rollout) -> Health:
    actor.require(Scope.POLICIES_READ)
    policy, digests = rollout.policy, digests_with(rollout.version_id)
    reach = policy.candidate_percent if rollout.is_open else 0
    if policy.current_version_id == rollout.version_id:
        targeted = Q(ring__gte=policy.candidate_percent)
    else:
        targeted = Q(ring__lt=reach)
    governed = Device.objects.filter(Q(policy=policy) | Q(group__policy=policy), revoked_at=None)
    counts = governed.aggregate(
        devices=Count("id"),
        targeted=Count("id", filter=targeted),
        adopted=Count("id", filter=Q(bundle_digest__in=digests)),
        too_old=Count("id", filter=Q(assignment__refused__digest__in=digests)),
    )
    return Health(**counts, rate=_rate(rollout), previous_rate=_previous_rate(rollout))


def set_stage(*, actor: Actor, rollout: Rollout, percent: int) -> None:
    """As `set_percent`. The calls that halted it are not held against it again."""
    rollouts.set_percent(actor=actor, rollout=rollout, percent=percent, forgiven=_rate(rollout))


def halt_unhealthy() -> None:
    for rollout in Rollout.objects.filter(state=Rollout.State.RUNNING):
        calls, denials = _rate(rollout)
        rate = Rate(calls - rollout.forgiven_calls, denials - rollout.forgiven_denials)
        before = _previous_rate(rollout)
        if rate.calls >= rollout.min_calls and rate.percent - before.percent > rollout.halt_above:
            reason = (
                f"It denied {rate.denials:,} of {rate.calls:,} calls ({rate.percent:.1f}%), "
                f"against {before.percent:.1f}% under version {rollout.previous.number}."
            )
            actor = replace(Actor.operator(current_org()), label="automatic halt")
            rollouts.halt(actor=actor, rollout=rollout, reason=reason)


def _rate(rollout: Rollout) -> Rate:
    return _rate_of(rollout.version_id, since=rollout.started_at - LOOK_BACK)


def _previous_rate(rollout: Rollout) -> Rate:
    return _rate_of(rollout.previous_id, since=rollout.started_at - LOOK_BACK)


def _rate_of(version_id: UUID, *, since: datetime) -> Rate:
    rows = BundleRollup.objects.filter(
        digest__in=digests_with(version_id), hour__gte=hour_of(since)
    )
    sums = rows.aggregate(judged=Sum("calls", default=0), denied=Sum("denials", default=0))
    return Rate(sums["judged"], sums["denied"])
