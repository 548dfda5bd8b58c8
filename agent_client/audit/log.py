"""`audit.log` and its rotated days. The journal's lock must be held to change them."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from agent_client import limits
from agent_client.files import BINARY

_LINK = re.compile(rb'\{"v": \d+, "stream": "(\w*)", "seq": (\d{1,15}), "prev": "(\w*)"')
_ROTATED = re.compile(r"\.(\d{4}-\d\d-\d\d)(?:\.(\d+))?")
_RECENT_BYTES = limits.MIB


@dataclass(frozen=True, slots=True)
class Link:
    stream: str
    seq: int
    prev: str


def line_hash(line: bytes) -> str:
    return hashlib.sha256(line).hexdigest()


def link_of(line: bytes) -> Link | None:
    match = _LINK.match(line) if line.endswith(b"}") else None
    return Link(match[1].decode(), int(match[2]), match[3].decode()) if match else None


def signature(path: Path) -> str:
    """Changes whenever the file does: unlike the modification time, ctime cannot be set."""
    try:
        found = os.stat(path)
    except FileNotFoundError:
        return ""
    return f"{found.st_ino}:{found.st_size}:{found.st_ctime_ns}"


def append(path: Path, line: bytes) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | BINARY, 0o600)
    try:
        written = os.write(descriptor, line + b"\n")
        if written <= len(line):
            os.ftruncate(descriptor, os.fstat(descriptor).st_size - written)
            raise OSError("the disk is full")
    finally:
        os.close(descriptor)


def lines(path: Path, offset: int = 0) -> Iterator[bytes]:
    with suppress(FileNotFoundError), path.open("rb") as file:
        file.seek(offset)
        for line in file:
            yield line.removesuffix(b"\n")


def close_last_line(path: Path) -> int:
    """Ends a line that was cut off, so that the next one stands alone. Returns the size."""
    if not path.exists():
        return 0
    path.chmod(0o600)
    with path.open("rb+") as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            if file.read() != b"\n":
                file.write(b"\n")
        return file.tell()


def holds_recently(path: Path, event_id: str) -> bool:
    with suppress(FileNotFoundError), path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _RECENT_BYTES))
        return f'"id": "{event_id}"'.encode() in file.read()
    return False


def rotate(path: Path, *, day: str, today: str) -> None:
    target, copies = Path(f"{path}.{day}"), 0
    # A clock that was set back brings a day round twice.
    while target.exists():
        copies += 1
        target = Path(f"{path}.{day}.{copies}")
    with suppress(FileNotFoundError):
        path.rename(target)
    oldest = (date.fromisoformat(today) - timedelta(days=limits.LOG_RETENTION_DAYS)).isoformat()
    for (rotated_day, _), rotated in _rotated(path):
        if rotated_day < oldest:
            rotated.unlink()


def was_rotated(path: Path, *, day: str, old_signature: str) -> bool:
    """Whether the file that had this signature now lies under its day's name, unshortened."""
    inode_and_size = signature(Path(f"{path}.{day}")).rpartition(":")[0]
    return bool(inode_and_size) and old_signature.startswith(f"{inode_and_size}:")


def all_days(path: Path) -> list[Path]:
    """The oldest first, and today's last."""
    return [*(rotated for _, rotated in _rotated(path)), path]


def stream_lines(
    path: Path, stream: str, *, after: int, through: int
) -> Iterator[tuple[int, bytes]]:
    """Each with its `seq`, which rises. It needs no lock."""
    days: list[Path] = []
    # Again if midnight has renamed a file meanwhile.
    while after < through and days != (days := all_days(path)):
        for line in (line for day in days for line in lines(day)):
            link = link_of(line) if len(line) <= limits.EVENT_BYTES else None
            if link and link.stream == stream and after < link.seq <= through:
                after = link.seq
                yield after, line


def _rotated(path: Path) -> list[tuple[tuple[str, int], Path]]:
    found = (
        (_ROTATED.fullmatch(other.name.removeprefix(path.name)), other)
        for other in path.parent.glob(f"{path.name}.*")
    )
    return sorted(((match[1], int(match[2] or 0)), other) for match, other in found if match)
