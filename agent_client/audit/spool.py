"""`spool.db`: the head of the chain, and the events that the server has not acknowledged."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path

from agent_client import limits
from agent_client.audit import calls, log

FORMAT_VERSION = 1
_BUSY_SECONDS = 2.0
_ROUTINE = (
    b'"decision": "allow", "monitored": ""',
    b'"dlp_findings": []',
)
# Any other key between these two, such as `exceptions`, tells of something unusual.
_ROUTINE_END = re.compile(
    rb'"tamper_detected": false, (?:"settles": "[^"]*", )?"audit_chain_broken": false'
)


@dataclass(slots=True)
class Head:
    stream: str = ""
    # The organisation that the stream is sent to, or "" for a local one.
    org: str = ""
    seq: int = 0
    hash: str = ""
    # The log as we left it, the day that it covers, and where its unbroken chain starts.
    log_signature: str = ""
    log_day: str = ""
    anchor_offset: int = 0
    anchor_hash: str = ""
    # When the log was last found altered, and whether an event has yet to say so.
    broken_at: str = ""
    break_unreported: int = 0
    queued: int = 0
    queued_bytes: int = 0
    shed: int = 0
    lost: int = 0


_COLUMNS = [field.name for field in fields(Head)]
_SAVE_HEAD = f"REPLACE INTO head (rowid, {', '.join(_COLUMNS)}) VALUES (1{', ?' * len(_COLUMNS)})"
_SCHEMA = (
    f"CREATE TABLE head ({', '.join(_COLUMNS)})",
    "CREATE TABLE queue (id INTEGER PRIMARY KEY AUTOINCREMENT, org, routine, line)",
    "CREATE INDEX queue_routine ON queue (id) WHERE routine",
    calls.SCHEMA,
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
# Made on first use, under the same version: a client that does not know it is not disturbed.
_MARKS = "CREATE TABLE IF NOT EXISTS marks (org, stream, seq, UNIQUE (org, stream))"
# Each enrollment has a stream. Those before the last few are long settled.
_STREAMS_MARKED = 8


def is_routine(line: bytes) -> bool:
    """It tells of nothing unusual, and is the first to go from a full spool."""
    return all(mark in line for mark in _ROUTINE) and bool(_ROUTINE_END.search(line))


class Spool:
    """Not safe for threads by itself. SQLite's write lock keeps processes apart."""

    def __init__(self, path: Path, *, capacity: int = limits.SPOOL_BYTES) -> None:
        self.capacity = capacity
        if not path.exists():
            # Only when new: closing any descriptor of a file drops the process's locks on it.
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
        self.inode = path.stat().st_ino
        self._db = sqlite3.connect(
            path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        self.calls = calls.RecentCalls(self._db)
        try:
            self._prepare()
        except sqlite3.Error:
            self._db.close()
            raise

    def _prepare(self) -> None:
        # A commit then survives a crash of the process without waiting for the disk.
        self._db.execute("PRAGMA synchronous = NORMAL")
        if not self._version():
            self._db.execute("PRAGMA auto_vacuum = FULL")
            with self._locked():
                for statement in () if self._version() else _SCHEMA:
                    self._db.execute(statement)
        if self._version() > FORMAT_VERSION:
            raise sqlite3.NotSupportedError("it was written by a newer Checkrein")
        self._db.execute("PRAGMA journal_mode = WAL")

    def _version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    @contextmanager
    def transaction(self) -> Iterator[Head]:
        """Changes to the head are saved with everything else, or not at all."""
        with self._locked():
            row = self._db.execute("SELECT * FROM head").fetchone()
            head = Head(*row) if row else Head()
            yield head
            values = tuple(getattr(head, column) for column in _COLUMNS)
            if values != row:
                self._db.execute(_SAVE_HEAD, values)

    def enqueue(self, head: Head, line: bytes, *, is_notable: bool = False) -> None:
        """`is_notable`: it matters more than its own text shows."""
        routine = not is_notable and is_routine(line)
        self._db.execute("INSERT INTO queue VALUES (NULL, ?, ?, ?)", (head.org, routine, line))
        head.queued += 1
        head.queued_bytes += len(line)
        for condition in ("routine", "1"):
            while head.queued_bytes > self.capacity and self._shed(head, condition):
                pass

    def _shed(self, head: Head, condition: str) -> bool:
        oldest = f"SELECT id, length(line) FROM queue WHERE {condition} ORDER BY id LIMIT 1"
        if row := self._db.execute(oldest).fetchone():
            self._db.execute("DELETE FROM queue WHERE id = ?", row[:1])
            head.queued -= 1
            head.queued_bytes -= row[1]
            head.shed += 1
        return row is not None

    def oldest(self, org: str, count: int) -> list[tuple[int, bytes]]:
        """A batch within the server's limits."""
        batch, size = [], 0
        query = "SELECT id, line FROM queue WHERE org = ? ORDER BY id LIMIT ?"
        for row_id, line in self._db.execute(query, (org, count)).fetchall():
            size += len(line) + 1
            if size > limits.BATCH_BYTES:
                break
            batch.append((row_id, line))
        return batch

    def drop(self, head: Head, org: str, last_id: int) -> None:
        where = "FROM queue WHERE org = ? AND id <= ?", (org, last_id)
        sizes = f"SELECT count(*), total(length(line)) {where[0]}"
        count, size = self._db.execute(sizes, where[1]).fetchone()
        dropped = self._db.execute(f"SELECT line {where[0]} ORDER BY id", where[1]).fetchall()
        links = filter(None, (log.link_of(line) for (line,) in dropped))
        for stream, seq in {link.stream: link.seq for link in links}.items():
            self.mark(org, stream, seq)
        self._db.execute(f"DELETE {where[0]}", where[1])
        head.queued -= count
        head.queued_bytes -= int(size)

    def mark(self, org: str, stream: str, seq: int) -> None:
        """Notes how far the server has stored a stream."""
        self._db.execute(_MARKS)
        self._db.execute("REPLACE INTO marks VALUES (?, ?, ?)", (org, stream, seq))

    def marks(self, org: str) -> dict[str, int]:
        """The oldest stream first."""
        self._db.execute(_MARKS)
        query = "SELECT stream, seq FROM marks WHERE org = ? ORDER BY rowid DESC LIMIT ?"
        return dict(reversed(self._db.execute(query, (org, _STREAMS_MARKED)).fetchall()))

    def flush_to_disk(self) -> None:
        self._db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
