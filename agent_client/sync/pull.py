"""Fetches and verifies what the server has assigned. Nothing here touches the disk."""

import hashlib
import json
import re
from dataclasses import dataclass

from agent_client.sync.server import Reply, Server, ServerError
from agent_client.trust.device import Device
from agent_client.trust.documents import MAX_SEQUENCE, UnsupportedError
from agent_client.trust.dsse import TrustError
from agent_client.trust.roots import BehindError
from agent_client.trust.verify import (
    Envelopes,
    Verified,
    check_roots,
    check_successor,
    verify,
    verify_assignment,
)

_POLL = re.compile(r"active=(\d{1,5}), *idle=(\d{1,5})")
_ATTEMPTS = 3


@dataclass(frozen=True, slots=True)
class Intervals:
    active: int = 4
    idle: int = 60


class UnsupportedBundle(UnsupportedError):
    def __init__(self, message: str, digest: str) -> None:
        super().__init__(message)
        self.digest = digest


def server_of(device: Device) -> Server:
    return Server(device.server, device.token, device.https_proxy, device.ca_file)


def pull(device: Device, held: Verified | None) -> tuple[Verified, Intervals]:
    """Raises `TrustError` for a download that must not replace `held`."""
    server = server_of(device)
    reply, attempts = server.get("assignment", _what_is_held(held)), _ATTEMPTS
    while reply.status != 304:
        try:
            return _complete(server, device, held, reply.body), _intervals(reply)
        except UnsupportedError:
            raise
        except TrustError as refusal:
            if held and isinstance(refusal, BehindError):
                _hand_back_root(server, held, refusal)
            # If the keys have changed since the first request, so has the assignment.
            refused, attempts = reply.body, attempts - 1
            reply = server.get("assignment", _what_is_held(held)) if attempts else reply
            if reply.body == refused:
                raise
    if not held:
        raise TrustError("the server sent no assignment")
    return held, _intervals(reply)


def _what_is_held(held: Verified | None) -> dict[str, str]:
    if not held:
        return {}
    return {
        "If-None-Match": f'"{hashlib.sha256(held.envelopes.assignment).hexdigest()}"',
        "Checkrein-Sequence": str(reportable(held.assignment.sequence)),
        "Checkrein-Root": str(held.root.version),
    }


def reportable(sequence: int) -> int:
    """The server would refuse a forged number outright, and never get to replace it."""
    return min(max(sequence, 0), MAX_SEQUENCE)


def _intervals(reply: Reply) -> Intervals:
    poll = _POLL.search(reply.headers.get("Checkrein-Poll", ""))
    return Intervals(*(max(1, int(seconds)) for seconds in poll.groups())) if poll else Intervals()


def _complete(server: Server, device: Device, held: Verified | None, assignment: bytes) -> Verified:
    roots = server.get("root").body
    if held:
        check_roots(held, roots, device)
    wanted = verify_assignment(roots, assignment, device).bundle_digest
    if held and (held.assignment.bundle_digest, held.envelopes.roots) == (wanted, roots):
        bundle = held.envelopes.bundle
    else:
        bundle = server.get(f"bundles/{wanted}").body
    try:
        offered = verify(Envelopes(roots, assignment, bundle), device)
    except UnsupportedError as error:
        raise UnsupportedBundle(str(error), wanted) from error
    if held:
        check_successor(held, offered, device)
    return offered


def _hand_back_root(server: Server, held: Verified, refusal: BehindError) -> None:
    """A server that was restored from a backup signs a root that goes on from ours."""
    try:
        server.post_json("recovery", {"root": json.loads(held.envelopes.roots)["roots"][-1]})
    except ServerError as error:
        if error.code == "root_refused":
            raise TrustError(f"{refusal}. {str(error).removesuffix('.')}") from error
        if error.retry_after or error.status in (0, 401):
            raise
