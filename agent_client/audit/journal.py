"""Writes each event to the log and the spool as one step, from any thread or process."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from agent_client import limits
from agent_client.audit import log, overflow
from agent_client.audit.calls import Sighting
from agent_client.audit.events import Event, encode
from agent_client.audit.spool import Head, Spool
from agent_client.clock import timestamp
from agent_client.home import Home
from agent_client.trust.device import Device

StorageError = (OSError, sqlite3.Error)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_OPEN_ATTEMPTS = 50


class Journal:
    def __init__(self, home: Home, *, capacity: int = limits.SPOOL_BYTES) -> None:
        self._home, self._capacity = home, capacity
        self._lock = threading.Lock()
        self._spool: Spool | None = None
        self._may_have_overflow = True
        self._uncounted_losses = 0

    def record(
        self,
        event: Event,
        device: Device | None,
        *,
        may_repeat: bool = False,
        sighting: Sighting | None = None,
    ) -> bool:
        """False if the event could be kept nowhere. `may_repeat`: it may be here already."""

        def write(spool: Spool, head: Head) -> None:
            if not (sighting and spool.calls.is_twin(sighting, event["decision"])):
                self._append(spool, head, event)
                if sighting:
                    spool.calls.add(
                        sighting, head.seq, event["decision"], event["id"], is_open=True
                    )

        return self._keep(event, device, write, may_repeat=may_repeat)

    def settle(
        self, event: Event, device: Device | None, sighting: Sighting, *, proves_it_ran: bool
    ) -> None:
        """Records a call's result. One with no finding and no known call is not worth a line."""

        def write(spool: Spool, head: Head) -> None:
            call = spool.calls.close(sighting)
            if call and (proves_it_ran or not call.was_denied):
                event["settles"] = call.event_id
            elif event["kind"] == "result" or spool.calls.is_twin(sighting, "output"):
                return
            # That a denied call ran is the evidence of a broken gate.
            self._append(spool, head, event, is_notable=bool(call and call.was_denied))
            if event["kind"] == "output":
                spool.calls.add(sighting, head.seq, "output", event["id"], is_open=False)

        self._keep(event, device, write, may_repeat=False)

    def _keep(
        self,
        event: Event,
        device: Device | None,
        write: Callable[[Spool, Head], None],
        *,
        may_repeat: bool,
    ) -> bool:
        # A damaged spool is set aside by the first attempt and rebuilt by the second.
        for _ in range(2):
            try:
                with self._transaction(device) as (spool, head):
                    if not (may_repeat and log.holds_recently(self._home.audit_log, event["id"])):
                        # From here the line may be in the log, even if the commit fails.
                        may_repeat = True
                        write(spool, head)
                return True
            except StorageError as error:
                if getattr(error, "sqlite_errorcode", None) not in _DAMAGED:
                    break
        if event["kind"] == "result":
            # Its call's status stays unknown.
            return False
        self._may_have_overflow = True
        kept = overflow.set_aside(self._home, event)
        self._uncounted_losses += not kept
        return kept

    def inspect(self, device: Device | None) -> Head:
        """The counters, after checking the log and taking in what was set aside."""
        self._may_have_overflow = True
        with self._transaction(device) as (_, head):
            return replace(head)

    def next_batch(self, device: Device, count: int) -> list[tuple[int, bytes]]:
        with self._transaction(device) as (spool, _):
            batch = spool.oldest(device.org, count)
        if batch:
            # Were a power cut to undo what the server has stored, the stream would fork.
            with self._lock:
                self._open().flush_to_disk()
        return batch

    def acknowledge(self, device: Device, last_id: int) -> None:
        with self._transaction(device) as (spool, head):
            spool.drop(head, device.org, last_id)

    def acknowledged(self, device: Device) -> dict[str, int]:
        """By stream, the last `seq` that the server has said it stored."""
        with self._transaction(device) as (spool, head):
            marks = spool.marks(device.org)
            # Client 0.1 kept no marks, but what has left its queue was acknowledged or shed.
            marks.setdefault(head.stream, head.seq - head.queued - head.shed)
        return {stream: seq for stream, seq in marks.items() if seq > 0}

    def logged(self, stream: str, *, after: int, through: int) -> Iterator[tuple[int, bytes]]:
        return log.stream_lines(self._home.audit_log, stream, after=after, through=through)

    def count_lost(self, device: Device, count: int) -> None:
        with self._transaction(device) as (_, head):
            head.lost += count

    def give_up(self, device: Device, stream: str, *, head: int, last: int) -> None:
        """The server has lost the events after `head`, and the log no longer has them."""
        with self._transaction(device) as (spool, counters):
            spool.mark(device.org, stream, head)
            counters.lost += last - head

    def close(self) -> None:
        with self._lock:
            self._close()

    def seal(self) -> None:
        """Before the process exits: lets a write finish, and lets no other begin."""
        self._lock.acquire(timeout=1)

    @contextmanager
    def _transaction(self, device: Device | None) -> Iterator[tuple[Spool, Head]]:
        with self._lock:
            try:
                spool = self._open()
                with spool.transaction() as head:
                    self._catch_up(spool, head, device)
                    head.lost += self._uncounted_losses
                    yield spool, head
                self._uncounted_losses = 0
            except StorageError as error:
                self._close()
                if getattr(error, "sqlite_errorcode", None) in _DAMAGED:
                    self._home.spool.replace(f"{self._home.spool}.damaged")
                raise

    def _open(self) -> Spool:
        with suppress(FileNotFoundError):
            if self._spool and os.stat(self._home.spool).st_ino == self._spool.inode:
                return self._spool
        self._close()
        self._home.create()
        attempts = _OPEN_ATTEMPTS
        while self._spool is None:
            try:
                self._spool = Spool(self._home.spool, capacity=self._capacity)
            except sqlite3.OperationalError as error:
                # SQLite does not wait for its turn to switch a new file to WAL.
                attempts -= 1
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not attempts:
                    raise
                time.sleep(0.02)
        return self._spool

    def _close(self) -> None:
        if self._spool:
            self._spool.close()
        self._spool = None

    def _catch_up(self, spool: Spool, head: Head, device: Device | None) -> None:
        if not head.stream:
            self._rebuild(spool, head, device)
        elif log.signature(self._home.audit_log) != head.log_signature:
            self._check_log(spool, head)
        if device and device.stream != head.stream:
            head.stream, head.org, head.seq = device.stream, device.org, 0
        elif not head.stream or (head.org and not device and not self._home.trust.exists()):
            head.stream, head.org, head.seq = os.urandom(16).hex(), "", 0
        if self._may_have_overflow:
            self._take_in_overflow(spool, head)
            self._may_have_overflow = False

    def _rebuild(self, spool: Spool, head: Head, device: Device | None) -> None:
        """Without its spool, the log is sent again. The server ignores what it already has."""
        path = self._home.audit_log
        if device:
            head.stream, head.org = device.stream, device.org
        for day in log.all_days(path):
            for line in log.lines(day):
                link = log.link_of(line)
                if link and link.stream == head.stream:
                    head.seq = link.seq
                    spool.enqueue(head, line)
                if day == path and head.hash and (not link or link.prev != head.hash):
                    self._note_break(head)
                head.hash = log.line_hash(line)
        if path.exists():
            head.log_day = time.strftime("%Y-%m-%d", time.gmtime(path.stat().st_mtime))
        self._anchor(head)

    def _check_log(self, spool: Spool, head: Head) -> None:
        """The log is not as we left it: a writer died before its commit, or someone edited it."""
        path = self._home.audit_log
        if log.was_rotated(path, day=head.log_day, old_signature=head.log_signature):
            head.anchor_offset, head.anchor_hash, head.log_day = 0, head.hash, ""
        expected = head.anchor_hash
        for line in log.lines(path, head.anchor_offset):
            link = log.link_of(line)
            if not link or link.prev != expected:
                expected = "broken"
                break
            if expected == head.hash and (link.stream, link.seq) == (head.stream, head.seq + 1):
                self._advance(spool, head, line)
            expected = log.line_hash(line)
        if expected != head.hash:
            self._note_break(head)
            self._anchor(head)
        log.close_last_line(path)
        head.log_signature = log.signature(path)

    def _note_break(self, head: Head) -> None:
        head.broken_at, head.break_unreported = timestamp(), True

    def _anchor(self, head: Head) -> None:
        head.anchor_offset = log.close_last_line(self._home.audit_log)
        head.anchor_hash = head.hash
        head.log_signature = log.signature(self._home.audit_log)

    def _take_in_overflow(self, spool: Spool, head: Head) -> None:
        for path, event in overflow.waiting(self._home):
            if event is None:
                head.lost += 1
            elif not log.holds_recently(self._home.audit_log, event["id"]):
                self._append(spool, head, event)
            path.unlink()

    def _append(self, spool: Spool, head: Head, event: Event, *, is_notable: bool = False) -> None:
        path, today = self._home.audit_log, time.strftime("%Y-%m-%d", time.gmtime())
        if head.log_day != today:
            if head.log_day:
                log.rotate(path, day=head.log_day, today=today)
                self._anchor(head)
            head.log_day = today
        broken = bool(head.break_unreported)
        line = encode(
            event, stream=head.stream, seq=head.seq + 1, prev=head.hash, chain_broken=broken
        )
        log.append(path, line)
        head.log_signature, head.break_unreported = log.signature(path), False
        self._advance(spool, head, line, is_notable=is_notable)

    def _advance(self, spool: Spool, head: Head, line: bytes, *, is_notable: bool = False) -> None:
        head.seq += 1
        head.hash = log.line_hash(line)
        if head.org:
            spool.enqueue(head, line, is_notable=is_notable)
