"""The backup file, which is the same for SQLite and PostgreSQL. Every later release must read it.

checkrein-backup 1    a line of text
gzip of JSON lines    a `Header`; then for each `Table` its rows, as lists; then a `Summary`
32 bytes              SHA-256 of all the above, which shows damage
32 bytes              HMAC of that under the encryption key, which shows forgery
"""

import base64
import gzip
import hashlib
import hmac
import io
import json
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import IO, Any, NotRequired, TypedDict

from django.core.management import CommandError

_FORMAT = 1
_FIRST_LINE = re.compile(rb"checkrein-backup (\d+)\n")
_DIGEST_BYTES = 32
_BLOCK_BYTES = 1 << 18


class Keys(TypedDict):
    encryption: str
    secret: str


class Header(TypedDict):
    release: str
    made_at: str
    # Those that had been applied, as app and name. They say what the tables looked like.
    migrations: list[list[str]]
    key_label: str
    keys: NotRequired[Keys]


class Table(TypedDict):
    model: str
    org: str | None
    columns: list[str]


class Summary(TypedDict):
    counts: dict[str, int]
    # Those that have events.
    days: list[str]


Row = list[Any]


def write(file: IO[bytes], records: Iterable[object], *, key: str) -> None:
    encode = json.JSONEncoder(separators=(",", ":"), default=_as_text).encode
    hashed = _Hashing(file)
    hashed.write(b"checkrein-backup %d\n" % _FORMAT)
    with gzip.GzipFile("", "wb", compresslevel=3, fileobj=hashed, mtime=0) as body:
        for record in records:
            body.write(encode(record).encode() + b"\n")
    digest = hashed.hash.digest()
    file.write(digest + _signature(digest, key))


class Archive:
    """A backup that is whole. Believe its rows only after `require_signed_by`."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.end = file.seek(0, os.SEEK_END) - 2 * _DIGEST_BYTES
        file.seek(0)
        if not (first := _FIRST_LINE.fullmatch(file.readline(40))):
            raise CommandError("This is not a file that `checkrein-server backup` made.")
        if int(first[1]) != _FORMAT:
            raise CommandError(
                f"This backup has format {int(first[1])}. Restore it with the release that made "
                "it, or a later one."
            )
        self.start = first.end()
        self.digest = hashlib.file_digest(_Part(file, 0, self.end), "sha256").digest()
        if file.read(_DIGEST_BYTES) != self.digest:
            raise CommandError("This backup is cut short or altered. Use another copy of it.")
        self.signature = file.read()
        self.header: Header = json.loads(next(self._lines()))

    def require_signed_by(self, key: str) -> None:
        if not hmac.compare_digest(self.signature, _signature(self.digest, key)):
            raise CommandError("This backup was altered after it was made. Use another copy of it.")

    def summary(self) -> Summary:
        summary: Summary = json.loads(deque(self._lines(), maxlen=1)[0])
        return summary

    def batches(self, *, most_rows: int, most_bytes: int) -> Iterator[tuple[Table, list[Row]]]:
        table: Any = None
        rows: list[Row] = []
        size = 0
        for line in self._lines():
            record = json.loads(line)
            is_row = isinstance(record, list)
            if rows and (not is_row or len(rows) >= most_rows or size >= most_bytes):
                yield table, rows
                rows, size = [], 0
            if is_row:
                rows.append(record)
                size += len(line)
            else:
                table = record

    def _lines(self) -> Iterator[bytes]:
        with gzip.open(_Part(self.file, self.start, self.end)) as body:
            yield from body


class _Hashing(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.hash = file, hashlib.sha256()

    def write(self, data: Any) -> int:
        self.hash.update(data)
        return self.file.write(data)


class _Part(io.RawIOBase):
    def __init__(self, file: IO[bytes], start: int, end: int) -> None:
        self.file, self.left = file, max(end - start, 0)
        file.seek(start)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.file.read(min(len(buffer), self.left, _BLOCK_BYTES))
        buffer[: len(data)] = data
        self.left -= len(data)
        return len(data)


def _signature(digest: bytes, key: str) -> bytes:
    return hmac.digest(key.encode(), b"checkrein backup " + digest, "sha256")


def _as_text(value: object) -> str:
    """In the form that the value's field reads back."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
