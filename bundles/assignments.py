"""Signs a device's assignment when it polls, and only if the last one will no longer do."""

import hashlib
from collections.abc import Collection
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Case, Func, TextField, Value, When
from django.db.models.functions import Cast, Coalesce, Concat
from django.utils import timezone

from agent_client.trust import documents
from bundles import old_clients
from bundles.adoption import wanted
from bundles.compiling import bundle_for
from bundles.keys import sign_online
from bundles.models import Assignment
from controlplane.exceptions.grants import grants_for
from controlplane.fleet.models import Device

RENEW_AFTER = timedelta(days=1)
STALE_AFTER = timedelta(days=7)
_BELIEVABLE_SEQUENCE = 10**9
_RELATED = ("org", "policy", "group__policy", "assignment")


def _quarantine(holder: str) -> Case:
    reason = Concat(Value("held "), f"{holder}quarantine_reason")
    return Case(When(**{f"{holder}quarantined_at__isnull": False}, then=reason))


_FACTS = (
    *(wanted("policy", "id"), wanted("group__policy", "id")),
    *(_quarantine(""), _quarantine("group__"), _quarantine("org__")),
    *("released", "revision", "client_version", "group_id", "group__revision", "org__root_version"),
)
# All that an assignment is signed from. In SQL, so that a poll can compare it without loading it.
# Concat would nest them deeper than SQLite parses.
FACTS = Func(
    *(Coalesce(Cast(fact, TextField()), Value(""), output_field=TextField()) for fact in _FACTS),
    template="(%(expressions)s)",
    arg_joiner=" || '|' || ",
    output_field=TextField(),
)


def etag(body: str) -> str:
    return f'"{hashlib.sha256(body.encode()).hexdigest()}"'


def current_assignment(
    *, device: Device, held_sequence: int = 0, held_etags: Collection[str] = (), held_root: int = 0
) -> Assignment:
    devices = Device.objects.select_related(*_RELATED).annotate(facts=FACTS)
    found = devices.get(id=device.id)
    if assignment := _still_good(found, held_sequence, held_etags):
        return assignment
    # This may lock the organisation, which must not wait behind the device's lock.
    bundle_for(*_wanted_versions(found))
    with transaction.atomic():
        # Two polls at once must not sign different bytes under one sequence.
        Device.objects.select_for_update(no_key=True).only("id").get(id=device.id)
        found = devices.get(id=device.id)
        return _still_good(found, held_sequence, held_etags) or _sign(
            found, held_sequence, held_root
        )


def _still_good(device: Any, held_sequence: int, held_etags: Collection[str]) -> Assignment | None:
    last: Assignment | None = getattr(device, "assignment", None)
    if last is None or timezone.now() - last.issued_at >= RENEW_AFTER:
        return None
    if last.facts != device.facts:
        return None
    # After a restore from backup, the device may hold a later assignment, or another one
    # under the same number. It would refuse ours either way.
    other_bytes = bool(held_etags) and etag(last.envelope) not in held_etags
    if held_sequence > last.sequence or (held_sequence == last.sequence and other_bytes):
        return None
    return last


def _sign(device: Any, held_sequence: int, held_root: int) -> Assignment:
    assignment = getattr(device, "assignment", None) or Assignment(device=device, sequence=0)
    if held_sequence == assignment.sequence:
        assignment.last_good_id = assignment.bundle_id
    bundle = old_clients.readable(bundle_for(*_wanted_versions(device)), assignment, device)
    assignment.bundle, assignment.facts = bundle, device.facts
    floors = [assignment.sequence, held_sequence]
    if 0 < held_root < device.org.root_version:
        # Under a new key the device takes any number, so a forged one need not be outdone.
        floors = [floor for floor in floors if floor < _BELIEVABLE_SEQUENCE]
    assignment.sequence = max(floors, default=0) + 1
    assignment.issued_at = timezone.now()
    holder = device.quarantined_with
    document = documents.Assignment(
        org=str(device.org_id),
        device=str(device.id),
        sequence=assignment.sequence,
        bundle_digest=bundle.digest,
        bundle_size=bundle.size,
        issued_at=assignment.issued_at.isoformat(timespec="seconds"),
        stale_after=(assignment.issued_at + STALE_AFTER).isoformat(timespec="seconds"),
        state=documents.QUARANTINED if holder else documents.ACTIVE,
        released=device.released,
        notice=holder.quarantine_reason if holder else "",
        exceptions=grants_for(device),
    )
    assignment.envelope = sign_online(document.PAYLOAD_TYPE, document.to_payload())
    assignment.save()
    return assignment


def _wanted_versions(device: Device) -> tuple[UUID, UUID | None]:
    group = device.group.policy.version_id_for(device.ring) if device.group else None
    return device.policy.version_id_for(device.ring), group
