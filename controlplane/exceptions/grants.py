"""Which exceptions a device holds, and how they end.

Whoever changes a grant locks its device or group first, so that no two writers deadlock.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from agent_client.allowances import grants as wire
from agent_client.engine.layer import GROUP_LAYER, ORGANISATION_LAYER
from controlplane.exceptions.models import Grant, Reach, active_at
from controlplane.fleet.models import Device, Group
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope


def grants_for(device: Device) -> list[dict[str, Any]]:
    """For its assignment."""
    return [
        wire.Grant(
            id=str(grant.id),
            kind="once" if grant.scope == Reach.ONCE else "rule",
            layer=grant.request.layer,
            rule=grant.request.rule,
            definition=grant.request.rule_definition,
            fingerprint=grant.request.fingerprint if grant.scope == Reach.ONCE else "",
            expires_at=grant.expires_at.isoformat(timespec="seconds"),
        ).to_data()
        for grant in Grant.objects.filter(_held_by(device)).select_related("request").order_by("id")
    ]


def policy_id_of(device: Device, layer: str) -> UUID | None:
    """The policy that this layer stands for on this device."""
    if layer == GROUP_LAYER:
        return device.group.policy_id if device.group else None
    return device.policy_id


def list_grants(
    *, actor: Actor, active: bool | None = None, held_by: Device | None = None
) -> QuerySet[Grant]:
    actor.require(Scope.AUDIT_READ)
    found = Grant.objects.select_related("request__policy", "device", "group__policy")
    if active is not None:
        found = found.filter(active_at(timezone.now()) if active else ~active_at(timezone.now()))
    if held_by:
        found = found.filter(_held_by(held_by))
    return found.order_by("-created_at", "id")


@transaction.atomic
def revoke_grant(*, actor: Actor, grant: Grant) -> None:
    """One that has ended stays as it is. A device that is offline keeps it until it expires."""
    actor.require(Scope.POLICIES_WRITE)
    reassign(grant)
    grant.refresh_from_db(from_queryset=Grant.objects.select_for_update())
    if grant.status == "active":
        grant.revoked_at, grant.revoked_by = timezone.now(), actor.label
        grant.save(update_fields=["revoked_at", "revoked_by"])
        before, after = {"status": "active", "uses": grant.uses}, {"status": "revoked"}
        admin_log.record(actor, "exception.revoke", grant, before=before, after=after)


def record_uses(device: Device, uses: Mapping[UUID, list[datetime]]) -> None:
    """Call inside the transaction that stores their events. No device spends another's grant."""
    Device.objects.select_for_update(no_key=True).get(id=device.id)
    # A device may have left the group since it made the call.
    usable = Grant.objects.filter(Q(device=device) | Q(scope=Reach.GROUP), id__in=uses)
    for grant in usable.select_for_update().order_by("id"):
        times = uses[grant.id]
        grant.uses += len(times)
        grant.last_used_at = max(filter(None, [grant.last_used_at, *times]))
        grant.save(update_fields=["uses", "last_used_at"])
        if grant.scope == Reach.ONCE:
            reassign(grant)


def reassign(grant: Grant) -> None:
    """Its holders get a new assignment when they next poll."""
    if grant.device_id:
        Device.objects.filter(id=grant.device_id).update(revision=F("revision") + 1)
    elif grant.group_id:
        Group.objects.filter(id=grant.group_id).update(revision=F("revision") + 1)


def _held_by(device: Device) -> Q:
    holder = Q(device=device)
    # Under another policy, the same id would be another rule.
    same_policy = Q(request__layer=ORGANISATION_LAYER, request__policy=device.policy_id)
    if device.group:
        holder |= Q(group=device.group)
        same_policy |= Q(request__layer=GROUP_LAYER, request__policy=device.group.policy_id)
    return active_at(timezone.now()) & holder & same_policy
