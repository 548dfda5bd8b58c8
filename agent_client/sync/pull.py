"""Fetches and verifies what the server has assigned. Nothing here touches the disk."""

import hashlib
import re
from dataclasses import dataclass

from agent_client.sync.server import Server
from agent_client.trust.device import Device
from agent_client.trust.documents import UnsupportedError
from agent_client.trust.dsse import TrustError
from agent_client.trust.verify import (
    Envelopes,
    Verified,
    check_successor,
    verify,
    verify_assignment,
)

_POLL = re.compile(r"active=(\d{1,5}), *idle=(\d{1,5})")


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
    server, headers = server_of(device), {}
    if held:
        headers["If-None-Match"] = f'"{hashlib.sha256(held.envelopes.assignment).hexdigest()}"'
        headers["Checkrein-Sequence"] = str(held.assignment.sequence)
    reply = server.get("assignment", headers)
    poll = _POLL.search(reply.headers.get("Checkrein-Poll", ""))
    intervals = (
        Intervals(*(max(1, int(seconds)) for seconds in poll.groups())) if poll else Intervals()
    )
    if reply.status == 304:
        if not held:
            raise TrustError("the server sent no assignment")
        return held, intervals

    roots = server.get("root").body
    wanted = verify_assignment(roots, reply.body, device).bundle_digest
    if held and (held.assignment.bundle_digest, held.envelopes.roots) == (wanted, roots):
        bundle = held.envelopes.bundle
    else:
        bundle = server.get(f"bundles/{wanted}").body
    try:
        offered = verify(Envelopes(roots, reply.body, bundle), device)
    except UnsupportedError as error:
        raise UnsupportedBundle(str(error), wanted) from error
    if held:
        check_successor(held, offered)
    return offered, intervals
