"""Brings equal calls together. The sort is in a temporary SQLite file, so memory stays flat."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

# How many of SQLite's steps pass between two signs of life.
_STEPS = 1_000_000


class Batch(NamedTuple):
    """The events that have one call and one setting."""

    call: str
    setting: int
    calls: int
    # The callers' numbers, with commas between.
    callers: str
    # Of the event that was added first.
    order: int
    caller: int
    ts: str
    event_id: str


class Sorter:
    def __init__(self, on_busy: Callable[[], None]) -> None:
        # With no name, the file is private, and is gone even if the process is killed.
        self._db = sqlite3.connect("")
        self._db.executescript(
            "PRAGMA temp_store = FILE; PRAGMA journal_mode = OFF;"
            "CREATE TABLE events (call, setting, caller, ts, event_id)"
        )
        self._db.set_progress_handler(on_busy, _STEPS)

    def add(self, events: Iterable[tuple[str, int, int, str, str]]) -> int:
        return self._db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", events).rowcount

    def batches(self) -> Iterator[Batch]:
        """Those of one call come in a row."""
        # SQLite takes the bare columns from the row that `min` picks.
        rows = self._db.execute(
            "SELECT call, setting, count(*), group_concat(DISTINCT caller),"
            " min(rowid), caller, ts, event_id FROM events GROUP BY call, setting"
        )
        return map(Batch._make, rows)

    def close(self) -> None:
        self._db.close()
