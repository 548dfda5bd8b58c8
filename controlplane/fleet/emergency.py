"""Quarantine: every call is denied, whatever the policy says, until an admin releases it.

A group's or the fleet's is one flag, so it also holds devices that join meanwhile.
"""

from django.db import transaction
from django.utils import timezone

from controlplane.errors import Conflict
from controlplane.fleet.devices import release_device
from controlplane.fleet.models import Device, Group
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope
from controlplane.orgs.models import Organisation
from controlplane.text import checked

Target = Device | Group | Organisation
REASON_CHARS = 200
_NOUNS = {Device: "device", Group: "group", Organisation: "fleet"}


@transaction.atomic
def quarantine(*, actor: Actor, target: Target, reason: str = "") -> None:
    """The organisation stands for its whole fleet. The agents' users are shown `reason`."""
    actor.require(Scope.DEVICES_WRITE)
    reason = checked(reason.strip(), what="The reason", limit=REASON_CHARS, required=False)
    if isinstance(target, Device) and target.revoked_at:
        raise Conflict("This device is revoked, so nothing reaches it.")
    row = type(target).objects.filter(id=target.id)
    changed = row.filter(quarantined_at=None).update(
        quarantined_at=timezone.now(), quarantine_reason=reason
    )
    if reason and not changed:
        changed = row.exclude(quarantine_reason=reason).update(quarantine_reason=reason)
    if changed:
        after = {"status": "quarantined", "reason": reason}
        admin_log.record(actor, f"{_NOUNS[type(target)]}.quarantine", target, after=after)
    target.refresh_from_db()


@transaction.atomic
def release(*, actor: Actor, target: Target) -> None:
    """Lifts that one quarantine. A device that another holds stays held."""
    if isinstance(target, Device):
        release_device(actor=actor, device=target)
        return
    actor.require(Scope.DEVICES_WRITE)
    row = type(target).objects.filter(id=target.id).exclude(quarantined_at=None)
    if row.update(quarantined_at=None, quarantine_reason=""):
        action = f"{_NOUNS[type(target)]}.release"
        admin_log.record(actor, action, target, after={"status": "active"})
    target.refresh_from_db()
