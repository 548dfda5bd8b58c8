"""Sends the spool, and what the device has to say about itself."""

import gzip
import platform
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from agent_client import limits
from agent_client.allowances import pause
from agent_client.audit import overflow
from agent_client.audit.events import user_name
from agent_client.audit.journal import Journal, StorageError
from agent_client.health.gates import REGISTERED, Gate
from agent_client.home import Home
from agent_client.posture import Posture
from agent_client.sync.pull import reportable, server_of
from agent_client.sync.server import ServerError
from agent_client.trust.device import Device
from agent_client.version import __version__

_HEADERS = {"Content-Type": "application/x-ndjson", "Content-Encoding": "gzip"}
# One more line always fits.
_RESEND_BYTES = limits.BATCH_BYTES - limits.EVENT_BYTES


def push_events(journal: Journal, device: Device, *, checks: bool = False) -> Iterator[int]:
    """Yields the size of each batch that the server has committed.

    Each batch says what the server has acknowledged so far, so one that was restored from a backup
    gets what it lost first. With `checks`, an empty batch asks even if nothing is queued.
    """
    try:
        yield from _push_queue(journal, device, checks=checks, with_marks=True)
    except ServerError as error:
        heads = error.fields.get("heads")
        if error.code != "events_missing" or not isinstance(heads, dict):
            raise
        for stream, last in journal.acknowledged(device).items():
            if type(head := heads.get(stream)) is int and 0 <= head < last:
                yield from _push_from_log(journal, device, stream, head, last)
        # All that can be put right has been, and what cannot must not block the queue.
        yield from _push_queue(journal, device, checks=False, with_marks=False)


def _push_queue(
    journal: Journal, device: Device, *, checks: bool, with_marks: bool
) -> Iterator[int]:
    count = limits.BATCH_EVENTS
    while (batch := journal.next_batch(device, count)) or checks:
        checks, marks = False, journal.acknowledged(device) if with_marks else {}
        if not batch and not marks:
            return
        if not _send(device, [line for _, line in batch], marks):
            count = len(batch) // 2
        elif batch:
            journal.acknowledge(device, batch[-1][0])
            yield len(batch)


def _push_from_log(
    journal: Journal, device: Device, stream: str, head: int, last: int
) -> Iterator[int]:
    """Not by way of the spool, whose lock would hold up hooks while a month of logs is read."""
    count, size, waiting = limits.BATCH_EVENTS, 0, list[tuple[int, bytes]]()
    logged = journal.logged(stream, after=head, through=last)
    while True:
        while len(waiting) < count and size < _RESEND_BYTES and (found := next(logged, None)):
            waiting.append(found)
            size += len(found[1]) + 1
        if not (batch := waiting[:count]):
            break
        if not _send(device, [line for _, line in batch], {}):
            count = len(batch) // 2
            continue
        del waiting[: len(batch)]
        size -= sum(len(line) + 1 for _, line in batch)
        if gone := batch[-1][0] - head - len(batch):
            journal.count_lost(device, gone)
        head = batch[-1][0]
        yield len(batch)
    if head < last:
        journal.give_up(device, stream, head=head, last=last)


def _send(device: Device, lines: list[bytes], marks: dict[str, int]) -> bool:
    """False if the batch is too large."""
    body = gzip.compress(b"".join(line + b"\n" for line in lines), compresslevel=1)
    acknowledged = ", ".join(f"{stream}={seq}" for stream, seq in marks.items())
    headers = _HEADERS | ({"Checkrein-Acknowledged": acknowledged} if marks else {})
    try:
        reply = server_of(device).post("events", body, headers)
    except ServerError as error:
        # A proxy's limit may be lower than the server's.
        if error.status != 413 or len(lines) <= 1:
            raise
        return False
    # A captive portal also answers 200.
    if reply.json().get("received") != len(lines):
        raise ServerError("The server did not acknowledge the events, so they stay queued.")
    return True


def labels() -> dict[str, str]:
    return {
        "name": platform.node(),
        "user": user_name(),
        "os": f"{platform.system()} {platform.release()}",
        "client_version": __version__,
    }


def heartbeat(
    home: Home, journal: Journal, posture: Posture, gates: list[Gate], sync_error: str
) -> dict[str, Any]:
    verified, paused = posture.verified, pause.in_force(home, posture)
    try:
        head = journal.inspect(posture.device)
        counts = {"queue_depth": head.queued, "events_shed": head.shed, "events_lost": head.lost}
    except StorageError:
        counts = {"queue_depth": overflow.count(home)}
    return {
        **labels(),
        **counts,
        "agents": [gate.host for gate in gates if gate.state == REGISTERED],
        "gates": [gate.report() for gate in gates],
        "pause": paused and asdict(paused),
        "sequence": reportable(verified.assignment.sequence) if verified else 0,
        "bundle_digest": verified.assignment.bundle_digest if verified else "",
        "tamper": "; ".join(posture.tampering),
        "quarantine": posture.quarantine,
        "sync_error": sync_error,
    }
