"""What a server that was restored from a backup learns back from its devices.

A device is believed only as far as the organisation's recovery key has signed what it shows, and no
key that a device hands in is ever trusted: the server goes on with its own chain, under new keys.
"""

import hashlib
import re
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from uuid import UUID

from cryptography.exceptions import InvalidSignature
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agent_client.trust.dsse import TrustError, decode_public_key
from agent_client.trust.roots import read_link
from bundles import keys, rotation
from bundles.models import Root
from controlplane.credentials import hash_secret
from controlplane.errors import BadCredential, Conflict
from controlplane.fleet.devices import authenticate_device
from controlplane.fleet.models import Device, EnrollmentKey, Group
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope
from controlplane.orgs.models import Organisation
from controlplane.policies.models import DEFAULT_SLUG, Policy
from controlplane.tenancy import current_org, tenant

MOST_ROOTS_MISSED = 1000
# A receipt's version; the ids of the organisation, device, policy, group and enrollment key; the
# device's ring; and when it enrolled. Its signature follows.
_RECEIPT = struct.Struct(">B16s16s16s16s16sBQ")
_RECEIPT_VERSION = 1
_TOKEN = re.compile(rf"(ckr_device_[0-9a-f]+)_([0-9a-f]{{{2 * _RECEIPT.size}}})([0-9a-f]{{128}})")


def continue_from(*, device: Device, entry: object) -> None:
    """Makes sure that our newest root can replace `entry`, the one that the device holds."""
    try:
        held = read_link(entry)
    except TrustError as error:
        raise ValidationError(f"`root` was refused: {error}.") from error
    with transaction.atomic():
        current_org().lock()
        ours = keys.newest_root()
        is_behind = held.root.version >= ours.version and held.root != ours
        if not is_behind and set(held.root.revoked_keys) <= set(ours.revoked_keys):
            return
        recovery = [keys.recovery_key().public_key]
        # The root that revokes a recovery key is also signed by it, but names another.
        is_ours = (held.root.org, held.root.recovery_keys) == (ours.org, recovery)
        if not (is_ours and held.is_signed_by(recovery)):
            raise Conflict(
                "The server's recovery key is not this device's, as happens when every key was "
                "revoked after its backup was made. Restore a later backup, or enroll again "
                "with --force."
            )
        if held.root.version > ours.version + MOST_ROOTS_MISSED:
            raise Conflict(f"The server has missed over {MOST_ROOTS_MISSED:,} roots.")
        before = rotation.summary()
        root = rotation.extend_chain(
            Root.Cause.RECOVERED, revoking=held.root.revoked_keys, past=held.root.version
        )
        after = rotation.summary() | {"device": str(device), "its_root": held.root.version}
        admin_log.record(_actor(), "root.recover", root, before=before, after=after)


def receipt_writer() -> Callable[[Device, str], str]:
    """A function that adds a receipt to a new device's secret, and so makes its token.

    In the token, a receipt is kept and shown by every client, however old.
    """
    signer = keys.open_key(keys.recovery_key())

    def add_receipt(device: Device, secret: str) -> str:
        ids = device.org_id, device.id, device.policy_id, device.group_id, device.enrollment_key_id
        packed = (each.bytes if each else b"" for each in ids)
        at = int(device.enrolled_at.timestamp())
        receipt = _RECEIPT.pack(_RECEIPT_VERSION, *packed, device.ring, at)
        return f"{secret}_{receipt.hex()}{signer.sign(_message(secret, receipt)).hex()}"

    return add_receipt


def authenticate_or_recover(token: str) -> Device:
    try:
        return authenticate_device(token)
    except BadCredential as refusal:
        if refusal.code != "unknown_device" or not _recover(token):
            raise
    return authenticate_device(token)


def list_recovered(*, actor: Actor) -> QuerySet[Device]:
    actor.require(Scope.DEVICES_READ)
    devices = Device.objects.exclude(recovered_at=None).select_related("policy", "group__policy")
    return devices.order_by("-recovered_at", "id")


def _recover(token: str) -> bool:
    if not (match := _TOKEN.fullmatch(token)):
        return False
    secret, receipt, signature = match[1], bytes.fromhex(match[2]), bytes.fromhex(match[3])
    version, org_id, *_ = _RECEIPT.unpack(receipt)
    org = Organisation.objects.filter(id=UUID(bytes=org_id)).first()
    if org and version == _RECEIPT_VERSION:
        with tenant(org), suppress(InvalidSignature):
            public = decode_public_key(keys.recovery_key().public_key)
            public.verify(signature, _message(secret, receipt))
            _enroll_again(token, receipt)
            return True
    return False


@transaction.atomic
def _enroll_again(token: str, receipt: bytes) -> None:
    _, _, *packed, ring, at = _RECEIPT.unpack(receipt)
    device_id, policy_id, group_id, key_id = (UUID(bytes=each) for each in packed)
    current_org().lock()
    if Device.objects.filter(id=device_id).exists():
        return
    policy = Policy.objects.filter(id=policy_id).first()
    group = Group.objects.filter(id=group_id).first()
    key = EnrollmentKey.objects.select_for_update().filter(id=key_id).first()
    if key and key.uses != key.max_uses:
        key.uses += 1
        key.save(update_fields=["uses"])
    device = Device.objects.create(
        id=device_id,
        secret_hash=hash_secret(token),
        policy=policy or Policy.objects.get(slug=DEFAULT_SLUG),
        group=group,
        ring=ring,
        enrollment_key=key,
        enrolled_at=datetime.fromtimestamp(at, UTC),
        recovered_at=timezone.now(),
    )
    after: dict[str, object] = {"policy": device.policy.slug, "group": group and group.slug}
    if not policy or (group_id.int and not group):
        after["note"] = "The policy or group that it enrolled into is not in this database."
    admin_log.record(_actor(), "device.recover", device, after=after)


def _message(secret: str, receipt: bytes) -> bytes:
    return b"checkrein device receipt\n" + hashlib.sha256(secret.encode()).digest() + receipt


def _actor() -> Actor:
    return replace(Actor.operator(current_org()), label="server, after a restore")
