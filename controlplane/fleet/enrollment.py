"""Enrollment keys, and trading one for a device token."""

import secrets
from collections.abc import Callable, Mapping
from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from agent_client.trust.enrollment_key import format_key
from controlplane.credentials import check_expiry, hash_secret, hint_of, new_secret
from controlplane.errors import BadCredential
from controlplane.fleet.heartbeat import read_labels
from controlplane.fleet.models import Device, EnrollmentKey, Group, ring_of
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.models import DEFAULT_SLUG, Policy
from controlplane.tenancy import unscoped_credential_lookup
from controlplane.text import checked

MAX_USES = 1_000_000
_REFUSALS = {
    "expired": "This enrollment key has expired.",
    "revoked": "This enrollment key has been revoked.",
    "exhausted": "This enrollment key has enrolled as many devices as it may.",
}


def list_enrollment_keys(*, actor: Actor) -> QuerySet[EnrollmentKey]:
    actor.require(Scope.DEVICES_READ)
    return EnrollmentKey.objects.select_related("policy", "group__policy").order_by("-created_at")


@transaction.atomic
def create_enrollment_key(
    *,
    actor: Actor,
    name: str,
    policy: Policy | None = None,
    group: Group | None = None,
    expires_at: datetime | None = None,
    max_uses: int | None = None,
) -> tuple[EnrollmentKey, str]:
    """Return the key and its secret, which cannot be had again."""
    actor.require(Scope.DEVICES_WRITE)
    check_expiry(expires_at)
    if max_uses is not None and not 1 <= max_uses <= MAX_USES:
        raise ValidationError(f"The quota must be between 1 and {MAX_USES:,} devices.")
    secret = format_key(secrets.token_bytes(20), actor.org.root_fingerprint)
    key = EnrollmentKey.objects.create(
        name=checked(name.strip(), what="The key's name", limit=100),
        secret_hash=hash_secret(secret),
        hint=hint_of(secret),
        policy=policy or Policy.objects.get(slug=DEFAULT_SLUG),
        group=group,
        created_by=actor.label,
        expires_at=expires_at,
        max_uses=max_uses,
    )
    after = {"policy": key.policy.slug, "expires_at": expires_at, "max_uses": max_uses}
    after |= {"group": group.slug} if group else {}
    admin_log.record(actor, "enrollment_key.create", key, after=after)
    return key, secret


@transaction.atomic
def revoke_enrollment_key(*, actor: Actor, key: EnrollmentKey) -> None:
    """Devices that it has enrolled carry on."""
    actor.require(Scope.DEVICES_WRITE)
    admin_log.revoke_and_record(actor, "enrollment_key.revoke", key)


def authenticate_enrollment_key(secret: str) -> EnrollmentKey:
    found = unscoped_credential_lookup(EnrollmentKey, secret_hash=hash_secret(secret))
    key = found[0] if found else None
    if key is None:
        raise BadCredential("unknown_key", "This server does not know that enrollment key.")
    _require_active(key)
    return key


@transaction.atomic
def enroll_device(
    *,
    key: EnrollmentKey,
    report: Mapping[str, object],
    add_receipt: Callable[[Device, str], str] | None = None,
) -> tuple[Device, str]:
    """Return the device and its token, which `add_receipt` makes from a secret."""
    labels = read_labels(report)
    # Read again under a lock: machines from one image all enroll in the same second.
    key = EnrollmentKey.objects.select_for_update().get(id=key.id)
    _require_active(key)
    key.uses += 1
    key.save(update_fields=["uses"])
    device = Device(
        org_id=key.org_id,
        enrollment_key=key,
        policy_id=key.policy_id,
        group_id=key.group_id,
        ring=ring_of(Device.objects.count()),
        **labels,
    )
    secret = new_secret("device")
    token = add_receipt(device, secret) if add_receipt else secret
    device.secret_hash = hash_secret(token)
    device.save()
    return device, token


def _require_active(key: EnrollmentKey) -> None:
    if key.status != "active":
        raise BadCredential(f"key_{key.status}", f"{_REFUSALS[key.status]} Ask for a new one.")
