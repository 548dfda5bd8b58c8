"""The rules for accepting signed documents. Bytes go in; a document or a `TrustError` comes out.

Results are cached by the exact bytes, so an unchanged file is not verified twice and a changed one
always is.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from agent_client.engine.layer import GROUP_LAYER, ORGANISATION_LAYER, Layer
from agent_client.engine.policy import Policy, PolicyError, policy_from_data
from agent_client.trust.device import Device
from agent_client.trust.documents import Assignment, Bundle, Root, UnsupportedError, digest
from agent_client.trust.dsse import Envelope, TrustError
from agent_client.trust.enrollment_key import root_fingerprint


@dataclass(frozen=True, slots=True)
class Envelopes:
    roots: bytes
    assignment: bytes
    bundle: bytes


@dataclass(frozen=True, slots=True)
class Verified:
    envelopes: Envelopes
    root: Root
    assignment: Assignment
    bundle: Bundle
    policy: Policy
    group_policy: Policy | None = None

    @property
    def layers(self) -> list[Layer]:
        group = [Layer(GROUP_LAYER, self.group_policy)] if self.group_policy else []
        return [Layer(ORGANISATION_LAYER, self.policy), *group]

    @property
    def is_stale(self) -> bool:
        return datetime.now(UTC) > datetime.fromisoformat(self.assignment.stale_after)


def verify(envelopes: Envelopes, device: Device) -> Verified:
    root = verify_roots(envelopes.roots, device)
    assignment = verify_assignment(envelopes.roots, envelopes.assignment, device)
    bundle, policy, group_policy = _verify_bundle(
        envelopes.roots, envelopes.bundle, assignment.bundle_digest, device
    )
    return Verified(envelopes, root, assignment, bundle, policy, group_policy)


def check_successor(held: Verified, offered: Verified) -> None:
    """Refuses a step back in time."""
    if offered.root.version < held.root.version:
        raise TrustError("the root is older than the one that this device holds")
    new, old = offered.assignment, held.assignment
    if new.sequence < old.sequence:
        raise TrustError(f"assignment {new.sequence} is older than assignment {old.sequence}")
    if new.sequence == old.sequence and new != old:
        raise TrustError(f"there are two different assignments numbered {new.sequence}")


@lru_cache(maxsize=4)
def verify_roots(roots: bytes, device: Device) -> Root:
    """The newest root of a chain that starts at the pinned one."""
    with _about("the root"):
        current: Root | None = None
        for envelope in _chain(roots):
            root = Root.from_payload(envelope.payload)
            if current is None:
                if root_fingerprint(envelope.payload) != device.fingerprint:
                    raise TrustError("it is not the one that the enrollment key names")
            else:
                envelope.verify(Root.PAYLOAD_TYPE, current.root_keys)
                if root.version != current.version + 1:
                    raise TrustError("its chain skips a version")
            envelope.verify(Root.PAYLOAD_TYPE, root.root_keys)
            _check_org(root.org, device)
            current = root
        if current is None:
            raise TrustError("its chain is empty")
        return current


@lru_cache(maxsize=4)
def verify_assignment(roots: bytes, envelope: bytes, device: Device) -> Assignment:
    keys = verify_roots(roots, device).online_keys
    with _about("the assignment"):
        payload = Envelope.parse(envelope).verify(Assignment.PAYLOAD_TYPE, keys)
        assignment = Assignment.from_payload(payload)
        _check_org(assignment.org, device)
        if assignment.device != device.id:
            raise TrustError("it is another device's")
        if not assignment.bundle_digest.isalnum():
            raise TrustError("its digest is malformed")
        return assignment


@lru_cache(maxsize=2)
def _verify_bundle(
    roots: bytes, envelope: bytes, wanted: str, device: Device
) -> tuple[Bundle, Policy, Policy | None]:
    keys = verify_roots(roots, device).online_keys
    with _about("the bundle"):
        payload = Envelope.parse(envelope).verify(Bundle.PAYLOAD_TYPE, keys)
        if digest(payload) != wanted:
            raise TrustError("it is not the one assigned to this device")
        bundle = Bundle.from_payload(payload)
        _check_org(bundle.org, device)
        try:
            group = policy_from_data(bundle.group.get("policy", ())) if bundle.group else None
            return bundle, policy_from_data(bundle.policy), group
        except PolicyError as error:
            raise UnsupportedError(f"this client cannot read it: {error.problems[0]}") from error


def _chain(roots: bytes) -> list[Envelope]:
    try:
        return [Envelope.parse(json.dumps(root).encode()) for root in json.loads(roots)["roots"]]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise TrustError("it is not a chain of signed envelopes") from error


def _check_org(org: str, device: Device) -> None:
    if org != device.org:
        raise TrustError("it is another organisation's")


@contextmanager
def _about(document: str) -> Iterator[None]:
    try:
        yield
    except TrustError as error:
        raise type(error)(f"{document} was refused: {error}") from error
