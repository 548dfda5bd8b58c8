"""Signs the bundles: one for each version, and one for each pair that a group's devices need."""

from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q

from agent_client import limits
from agent_client.trust import documents
from agent_client.trust.dsse import Envelope
from bundles.keys import sign_online
from bundles.models import Bundle
from controlplane.policies.models import PolicyVersion
from controlplane.tenancy import current_org


def sign_version(version: PolicyVersion, compiled: dict[str, Any]) -> None:
    document = documents.Bundle(
        org=str(version.org_id),
        slug=version.policy.slug,
        version=version.number,
        published_at=version.created_at.isoformat(timespec="seconds"),
        policy=compiled,
    )
    bundle = _signed(document, version.id, None)
    if len(bundle.envelope) > limits.BUNDLE_ENVELOPE_BYTES:
        raise ValidationError("Once compiled, this policy is larger than a device will download.")
    bundle.save()


def bundle_for(version_id: UUID, group_version_id: UUID | None = None) -> Bundle:
    """A pair's is signed when the first device needs it. It has no `envelope` loaded."""
    found = Bundle.objects.defer("envelope").filter(
        version=version_id, group_version=group_version_id
    )
    if bundle := found.first():
        return bundle
    assert group_version_id is not None
    with transaction.atomic():
        current_org().lock()
        return found.first() or _sign_pair(version_id, group_version_id)


def digests_with(version_id: UUID) -> list[str]:
    """Of every bundle that holds this version."""
    bundles = Bundle.objects.filter(Q(version=version_id) | Q(group_version=version_id))
    return list(bundles.values_list("digest", flat=True))


def _sign_pair(version_id: UUID, group_version_id: UUID) -> Bundle:
    # From the two signed payloads, so that a later engine cannot compile them differently.
    baseline, group = _document(version_id), _document(group_version_id)
    document = documents.Bundle(
        schema=documents.GROUP_SCHEMA,
        org=baseline.org,
        slug=baseline.slug,
        version=baseline.version,
        published_at=max(baseline.published_at, group.published_at),
        policy=baseline.policy,
        group={"slug": group.slug, "version": group.version, "policy": group.policy},
    )
    bundle = _signed(document, version_id, group_version_id)
    bundle.save()
    return bundle


def _document(version_id: UUID) -> documents.Bundle:
    envelope = Bundle.objects.get(version=version_id, group_version=None).envelope
    return documents.Bundle.from_payload(Envelope.parse(envelope.encode()).payload)


def _signed(document: documents.Bundle, version_id: UUID, group_version_id: UUID | None) -> Bundle:
    payload = document.to_payload()
    return Bundle(
        version_id=version_id,
        group_version_id=group_version_id,
        digest=documents.digest(payload),
        size=len(payload),
        envelope=sign_online(document.PAYLOAD_TYPE, payload),
    )
