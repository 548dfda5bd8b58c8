"""The rules for a chain of roots, and for giving up one chain for another.

A chain starts at the pinned root, and each root is signed by the root key of the one before. That
does not stop whoever finds an old root key from branching off in the past, and a server restored
from a backup branches off too. The recovery key tells them apart: it signs every root, outlasts
ordinary rotations, and is replaced only by a root that it has signed.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from agent_client.trust.documents import Root
from agent_client.trust.dsse import Envelope, TrustError, key_id
from agent_client.trust.enrollment_key import root_fingerprint


class BehindError(TrustError):
    """The chain is sound, but does not go on from the root that the device holds."""


@dataclass(frozen=True, slots=True)
class Link:
    envelope: Envelope
    root: Root

    def is_signed_by(self, keys: Iterable[str]) -> bool:
        try:
            self.envelope.verify(Root.PAYLOAD_TYPE, keys)
        except TrustError:
            return False
        return True


def read_link(entry: object) -> Link:
    """One item of `roots`, not yet verified."""
    envelope = Envelope.parse(json.dumps(entry).encode())
    root = Root.from_payload(envelope.payload)
    listed = (root.root_keys, root.online_keys, root.recovery_keys, root.retired_keys)
    try:
        for key in (key for keys in listed for key in keys):
            key_id(key)
        "".join(root.revoked_keys)
    except (ValueError, TypeError, AttributeError) as error:
        raise TrustError("one of its keys is malformed") from error
    return Link(envelope, root)


@lru_cache(maxsize=4)
def verify_chain(roots: bytes, fingerprint: str, org: str) -> tuple[Link, ...]:
    try:
        chain = tuple(read_link(entry) for entry in json.loads(roots)["roots"])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise TrustError("it is not a chain of signed envelopes") from error
    if not chain:
        raise TrustError("its chain is empty")
    if root_fingerprint(chain[0].envelope.payload) != fingerprint:
        raise TrustError("it is not the one that the enrollment key names")
    for before, link in zip((None, *chain), chain, strict=False):
        if before:
            link.envelope.verify(Root.PAYLOAD_TYPE, before.root.root_keys)
            if link.root.version != before.root.version + 1:
                raise TrustError("its chain skips a version")
        if not before or link.root.root_keys != before.root.root_keys:
            link.envelope.verify(Root.PAYLOAD_TYPE, link.root.root_keys)
        if link.root.org != org:
            raise TrustError("it is another organisation's")
    return chain


def check_follows(held: Root, chain: tuple[Link, ...]) -> None:
    """Refuses a verified chain unless it ends in `held`, or in a root that may replace it."""
    head = chain[-1]
    if head.root == held:
        return
    recovery_keys = _recovery_keys_after(held, chain)
    # A root that revokes every key outranks any that those keys signed, whatever its number.
    if recovery_keys == held.recovery_keys:
        if head.root.version <= held.version:
            raise BehindError("the root is older than the one that this device holds")
        if not set(held.revoked_keys) <= set(head.root.revoked_keys):
            raise BehindError("the root overlooks a key that this device knows to be revoked")
    # Only a first root from before there were recovery keys has none, and all chains start there.
    if recovery_keys and not head.is_signed_by(recovery_keys):
        raise BehindError("the root is not signed by the recovery key that this device holds")


def _recovery_keys_after(held: Root, chain: tuple[Link, ...]) -> list[str]:
    keys = held.recovery_keys
    for link in chain:
        revokes_them = all(key_id(key) in link.root.revoked_keys for key in keys)
        if revokes_them and link.root.recovery_keys and link.is_signed_by(keys):
            keys = link.root.recovery_keys
    return keys
