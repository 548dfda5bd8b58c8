"""The rules for accepting signed documents. Bytes go in; a document or a `TrustError` comes out.

Results are cached by the exact bytes, so an unchanged file is not verified twice and a changed one
always is.
"""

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
from agent_client.trust.roots import Link, check_follows, verify_chain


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


def check_successor(held: Verified, offered: Verified, device: Device) -> None:
    """Refuses a step back in time."""
    check_roots(held, offered.envelopes.roots, device)
    if set(held.root.signing_keys).isdisjoint(offered.root.signing_keys):
        # Whatever a new key has signed is later than all that the old one did. Starting the
        # count afresh also frees a device from a huge number that was signed with a stolen key.
        return
    new, old = offered.assignment, held.assignment
    if new.sequence < old.sequence:
        raise TrustError(f"assignment {new.sequence} is older than assignment {old.sequence}")
    if new.sequence == old.sequence and new != old:
        raise TrustError(f"there are two different assignments numbered {new.sequence}")


def check_roots(held: Verified, roots: bytes, device: Device) -> None:
    check_follows(held.root, _chain(roots, device))


def verify_roots(roots: bytes, device: Device) -> Root:
    """The newest root of a chain that starts at the pinned one."""
    return _chain(roots, device)[-1].root


@lru_cache(maxsize=4)
def verify_assignment(roots: bytes, envelope: bytes, device: Device) -> Assignment:
    keys = verify_roots(roots, device).signing_keys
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
    keys = verify_roots(roots, device).signing_keys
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


def _chain(roots: bytes, device: Device) -> tuple[Link, ...]:
    with _about("the root"):
        return verify_chain(roots, device.fingerprint, device.org)


def _check_org(org: str, device: Device) -> None:
    if org != device.org:
        raise TrustError("it is another organisation's")


@contextmanager
def _about(document: str) -> Iterator[None]:
    try:
        yield
    except TrustError as error:
        raise type(error)(f"{document} was refused: {error}") from error
