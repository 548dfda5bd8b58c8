"""One round: pull the policy, push the events, report."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from filelock import FileLock, Timeout

from agent_client.audit.events import system_event
from agent_client.audit.journal import Journal, StorageError
from agent_client.clock import timestamp
from agent_client.engine.decision import Effect
from agent_client.errors import ClientError
from agent_client.health.watch import Watch
from agent_client.home import Home
from agent_client.posture import Posture, quarantine, read_posture
from agent_client.sync import push
from agent_client.sync.pull import Intervals, UnsupportedBundle, pull, server_of
from agent_client.sync.server import ServerError
from agent_client.sync.state import SyncState, load_state, save_state
from agent_client.trust import cache
from agent_client.trust.device import Device
from agent_client.trust.documents import UnsupportedError
from agent_client.trust.dsse import TrustError
from agent_client.trust.verify import Verified

_LOCK_SECONDS = 90


@dataclass(slots=True)
class Outcome:
    bundle_version: int | None = None
    updated: bool = False
    events_sent: int = 0
    errors: list[str] = field(default_factory=list)
    retry_after: float = 0


@contextmanager
def sync_lock(home: Home) -> Iterator[None]:
    """Held by whoever changes the enrollment or the signed documents, or uploads."""
    home.run.mkdir(mode=0o700, exist_ok=True)
    try:
        with FileLock(home.run / "sync.lock", timeout=_LOCK_SECONDS, mode=0o600):
            yield
    except Timeout as error:
        raise ClientError(
            "Another sync has not finished. Run `checkrein stop`, and retry."
        ) from error


class Syncer:
    def __init__(self, home: Home, journal: Journal) -> None:
        self._home, self._journal = home, journal
        self.intervals, self._watch = Intervals(), Watch(home)
        self._reported: dict[str, Any] = {}
        self._reported_at = 0.0
        self._recorded_tamper = ""
        # When to ask next whether the server still has our events, even with none to send.
        self._check_events_at = 0.0
        # The digest of a bundle that this round found too new to read.
        self._unsupported = ""

    def run(self, *, seconds: float = float("inf")) -> Outcome:
        """`seconds` bounds the upload, so that a long queue cannot hold up a new policy."""
        if not self._home.device.exists():
            raise ClientError("This machine is not enrolled, so there is nothing to sync.")
        outcome = Outcome()
        with sync_lock(self._home):
            posture = read_posture(self._home)
            if posture.device is None:
                raise ClientError(posture.blocks[0].reason)
            try:
                self._exchange(posture.device, posture, outcome, time.monotonic() + seconds)
            except ServerError as error:
                # It may be down for a restore.
                self._check_events_at = 0
                outcome.errors.append(str(error))
                outcome.retry_after = error.retry_after
            self._remember(outcome)
        return outcome

    def _exchange(self, device: Device, posture: Posture, outcome: Outcome, until: float) -> None:
        if posture.verified:
            outcome.bundle_version = posture.verified.bundle.version
        self._unsupported = ""
        try:
            self._update(device, posture, outcome)
        except UnsupportedError as error:
            outcome.errors.append(f"Upgrade Checkrein: {error}")
            self._unsupported = error.digest if isinstance(error, UnsupportedBundle) else ""
        except TrustError as error:
            outcome.errors.append(f"The last good policy stays in force, because {error}.")
        except StorageError as error:
            outcome.errors.append(f"The new policy could not be saved: {error}")
        refusal = " ".join(outcome.errors)
        try:
            self._upload(device, outcome, until)
        except StorageError as error:
            outcome.errors.append(f"The audit spool cannot be used: {error}")
            refusal = " ".join(outcome.errors)
        except ServerError as error:
            if error.retry_after or error.status in (0, 401):
                raise
            # The heartbeat can still tell an admin that the queue is growing.
            outcome.errors.append(str(error))
        self._report(device, refusal)

    def _upload(self, device: Device, outcome: Outcome, until: float) -> None:
        checks = time.monotonic() >= self._check_events_at
        for sent in push.push_events(self._journal, device, checks=checks):
            outcome.events_sent += sent
            if time.monotonic() > until:
                self._check_events_at = 0
                return
        if checks or outcome.events_sent:
            self._check_events_at = time.monotonic() + 0.8 * self.intervals.idle

    def _update(self, device: Device, posture: Posture, outcome: Outcome) -> None:
        held = cache.load_documents(self._home, device)
        if held.tamper and held.tamper != self._recorded_tamper:
            # Before the repair, which would leave no trace of it.
            reason = f"A sync found that {held.tamper}."
            event = system_event(posture, Effect.WARN, "checkrein:tamper", reason)
            self._journal.record(event, device)
        self._recorded_tamper = held.tamper
        offered, self.intervals = pull(device, held.verified)
        outcome.updated = not held.verified or offered.envelopes != held.verified.envelopes
        if outcome.updated or held.tamper or held.is_unfinished:
            cache.store_current(self._home, device, offered)
            self._recorded_tamper = ""
        cache.store_spare(self._home, device, offered)
        outcome.bundle_version = offered.bundle.version
        self._lift_if_released(offered)

    def _lift_if_released(self, verified: Verified) -> None:
        own = quarantine.held(self._home, "organisation")
        if own and own.id == verified.assignment.released:
            quarantine.lift(self._home, "organisation")

    def _report(self, device: Device, refusal: str) -> None:
        posture, gates = read_posture(self._home), self._watch.gates()
        report = push.heartbeat(self._home, self._journal, posture, gates, refusal)
        report["unsupported"] = self._unsupported
        is_due = time.monotonic() - self._reported_at > 0.8 * self.intervals.idle
        if report != self._reported or is_due:
            server_of(device).post_json("heartbeat", report)
            self._reported, self._reported_at = report, time.monotonic()

    def _remember(self, outcome: Outcome) -> None:
        before = load_state(self._home)
        state = SyncState(
            # To the minute, so that most rounds write nothing.
            succeeded_at=before.succeeded_at if outcome.errors else f"{timestamp()[:16]}+00:00",
            error=" ".join(outcome.errors),
            not_before=time.time() + outcome.retry_after if outcome.retry_after else 0,
        )
        if state != before:
            save_state(self._home, state)
