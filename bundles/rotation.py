"""Replaces and revokes signing keys. Each change adds a root, with an online key of its own.

No device row is written: each device is assigned anew under that root when it next polls.
"""

from collections.abc import Collection
from dataclasses import replace

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agent_client.trust.dsse import key_id
from bundles import keys
from bundles.keys import Purpose
from bundles.models import Bundle, Root, SigningKey
from bundles.sealing import label_of
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope
from controlplane.orgs.models import Role
from controlplane.tenancy import current_org
from controlplane.text import checked

READS, WRITES = Scope.DEVICES_READ, Scope.TOKENS_WRITE
# How many retired online keys a root still lists, for client 0.1.
_RETIRED_LISTED = 8
_ROTATIONS: dict[str, Root.Cause] = {
    Purpose.ONLINE: Root.Cause.ONLINE_ROTATED,
    Purpose.ROOT: Root.Cause.ROOT_ROTATED,
}
_REPLACED = {
    Root.Cause.ONLINE_ROTATED: (Purpose.ONLINE,),
    Root.Cause.ONLINE_REVOKED: (Purpose.ONLINE,),
    Root.Cause.ROOT_ROTATED: (Purpose.ONLINE, Purpose.ROOT),
    Root.Cause.RECOVERED: (Purpose.ONLINE, Purpose.ROOT),
    Root.Cause.ALL_REVOKED: tuple(Purpose),
}


def list_keys(*, actor: Actor) -> QuerySet[SigningKey]:
    actor.require(READS)
    return SigningKey.objects.defer("sealed_private_key").order_by("-created_at", "id")


def list_roots(*, actor: Actor) -> QuerySet[Root]:
    actor.require(READS)
    return Root.objects.order_by("-version")


def may_change_keys(actor: Actor) -> bool:
    return actor.role == Role.OWNER and actor.can(WRITES)


@transaction.atomic
def rotate_key(*, actor: Actor, purpose: str) -> Root:
    """Rotating the root key rotates the online key too."""
    _lock(actor)
    if purpose not in _ROTATIONS:
        raise ValidationError("Rotate the `online` key or the `root` key.")
    before = summary()
    root = extend_chain(_ROTATIONS[purpose])
    admin_log.record(actor, "signing_key.rotate", root, before=before, after=summary())
    return root


@transaction.atomic
def revoke_key(*, actor: Actor, key: SigningKey, reason: str = "") -> None:
    """A root or recovery key takes every key with it: they were all kept in one place."""
    _lock(actor)
    reason = checked(reason.strip(), what="The reason", limit=200, required=False)
    key.refresh_from_db()
    if key.revoked_at:
        return
    before = summary()
    if key.purpose == Purpose.ONLINE:
        extend_chain(Root.Cause.ONLINE_REVOKED, revoking=[key.fingerprint])
    else:
        keys.recovery_key()
        everything = [each.fingerprint for each in SigningKey.objects.all()]
        extend_chain(Root.Cause.ALL_REVOKED, revoking=everything)
    after = summary() | {"reason": reason}
    admin_log.record(actor, "signing_key.revoke", key, before=before, after=after)
    key.refresh_from_db()


def extend_chain(cause: Root.Cause, *, revoking: Collection[str] = (), past: int = 0) -> Root:
    """Adds a root, and more until the version is above `past`. Hold the organisation's lock."""
    keys.recovery_key()
    last, now = keys.newest_root(), timezone.now()
    old = {key.purpose: key for key in keys.active_keys()}
    label = label_of(old[Purpose.ROOT].sealed_private_key)
    replaced = keys.active_keys().filter(purpose__in=_REPLACED[cause])
    replaced.update(retired_at=now, sealed_private_key="")
    new = old | {purpose: keys.add_key(purpose, label=label) for purpose in _REPLACED[cause]}

    revoked = {*last.revoked_keys, *revoking}
    unrevoked = SigningKey.objects.filter(revoked_at=None).exclude(retired_at=None)
    ids = [key.id for key in unrevoked if key.fingerprint in revoked]
    unrevoked.filter(id__in=ids).update(revoked_at=now)
    retired = [key for key in last.online_keys if key_id(key) not in revoked][:_RETIRED_LISTED]
    document = replace(
        last,
        root_keys=[new[Purpose.ROOT].public_key],
        online_keys=[new[Purpose.ONLINE].public_key, *retired],
        retired_keys=retired,
        recovery_keys=[new[Purpose.RECOVERY].public_key],
        revoked_keys=sorted(revoked),
    )
    for version in range(last.version + 1, max(last.version, past) + 2):
        signers = {key for key in (*old.values(), *new.values()) if key.purpose != Purpose.ONLINE}
        root = keys.add_root(
            replace(document, version=version), map(keys.open_key, signers), cause=cause
        )
        old = new
    org = current_org()
    org.root_version = root.version
    org.save(update_fields=["root_version"])
    # One at a time, since each may have megabytes.
    for bundle_id in Bundle.objects.values_list("id", flat=True):
        keys.freshly_signed(Bundle.objects.get(id=bundle_id))
    return root


def summary() -> dict[str, object]:
    active = {f"{key.purpose}_key": key.fingerprint for key in keys.active_keys()}
    return {"root_version": keys.newest_root().version, **dict(sorted(active.items()))}


def _lock(actor: Actor) -> None:
    actor.require(WRITES)
    if actor.role != Role.OWNER:
        raise PermissionDenied("Only an owner can rotate or revoke a signing key.")
    actor.org.lock()
