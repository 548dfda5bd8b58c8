"""What an admin does to a device. The listing needs bundles, so it is in `bundles.adoption`."""

from django.db import transaction
from django.utils import timezone

from controlplane.credentials import hash_secret
from controlplane.errors import BadCredential
from controlplane.fleet.models import Device
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.models import Policy
from controlplane.tenancy import unscoped_credential_lookup


def authenticate_device(token: str, *, select_related: tuple[str, ...] = ()) -> Device:
    found = unscoped_credential_lookup(Device, *select_related, secret_hash=hash_secret(token))
    device = found[0] if found else None
    if device is None:
        raise BadCredential("unknown_device", "This server does not know this device. Enroll it.")
    if device.revoked_at:
        raise BadCredential("device_revoked", "An admin has revoked this device. Enroll it again.")
    return device


@transaction.atomic
def revoke_device(*, actor: Actor, device: Device) -> None:
    """Its token stops working. It goes on enforcing the last policy that it verified."""
    _lock(actor, device)
    if not device.revoked_at:
        before = {"status": device.status}
        device.revoked_at = timezone.now()
        device.save(update_fields=["revoked_at"])
        admin_log.record(actor, "device.revoke", device, before=before, after={"status": "revoked"})


@transaction.atomic
def release_device(*, actor: Actor, device: Device) -> None:
    """Clear its own quarantine, if it is in one. That of its group or the fleet stays."""
    _lock(actor, device)
    if device.quarantined_at:
        before = {"status": device.status, "tamper": device.tamper}
        # An admin's quarantine has no id, and must not undo the release of the device's own.
        device.released = device.quarantine or device.released
        device.quarantine, device.quarantined_at, device.quarantine_reason = "", None, ""
        device.save(update_fields=["released", "quarantine", "quarantined_at", "quarantine_reason"])
        after = {"status": device.status}
        admin_log.record(actor, "device.release", device, before=before, after=after)


@transaction.atomic
def move_device(*, actor: Actor, device: Device, policy: Policy) -> None:
    _lock(actor, device)
    if device.policy_id != policy.id:
        before = {"policy": device.policy.slug}
        device.policy = policy
        device.save(update_fields=["policy"])
        admin_log.record(actor, "device.move", device, before=before, after={"policy": policy.slug})


def _lock(actor: Actor, device: Device) -> None:
    actor.require(Scope.DEVICES_WRITE)
    device.refresh_from_db(from_queryset=Device.objects.select_for_update(no_key=True))
