"""The policy file, and the lock file beside it that says what its author has seen."""

import json
import stat
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from agent_client import limits
from agent_client.errors import ClientError
from agent_client.files import FORMAT_VERSION, read_file, read_record, replace_file

# UTF-16 and CRLF make a file larger than its text.
_FILE_BYTES = 4 * limits.POLICY_BYTES


class UnreadableFile(ClientError):
    pass


def plain(text: str) -> str:
    """The same for a text however an editor or git saved it."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decoded(data: bytes) -> str:
    return plain(data.decode(json.detect_encoding(data)))


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


@dataclass(frozen=True)
class Lock:
    policy: str = ""
    # The version that the file builds on, and a digest of its text.
    base_version: int = 0
    sha256: str = ""
    # The highest number there was then. After a rollback it is above `base_version`.
    newest_version: int = 0
    # Of a draft that was pulled, or of a text that was proposed from here.
    draft_sha256: str = ""


class PolicyFile:
    def __init__(self, path: Path) -> None:
        self.path, self.lock_path = path, path.with_name(f"{path.name}.lock")

    def read(self) -> str | None:
        data = read_file(self.path, _FILE_BYTES)
        try:
            text = decoded(data) if data and len(data) <= _FILE_BYTES else ""
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise UnreadableFile(f"{self.path}:{line}: this is not UTF-8. Save it so.") from error
        if len(data or b"") > _FILE_BYTES or len(text.encode()) > limits.POLICY_BYTES:
            raise UnreadableFile(f"{self.path} is larger than a policy's limit of 1 MiB.")
        return None if data is None else text

    def required(self) -> str:
        if (text := self.read()) is None:
            raise UnreadableFile(f"There is no file at {self.path}. Run `checkrein policy pull`.")
        # Most often a shell's `>` has emptied it.
        if not text.strip():
            raise UnreadableFile(f"{self.path} is empty.")
        return text

    def write(self, text: str) -> None:
        """As UTF-8, with the line endings that the file had."""
        if b"\r" in (read_file(self.path, _FILE_BYTES) or b""):
            text = text.replace("\n", "\r\n")
        _replace(self.path, text.encode())

    def read_lock(self) -> Lock:
        try:
            lock = Lock(**(read_record(self.lock_path) or {}))
            if list(map(type, asdict(lock).values())) != list(map(type, asdict(Lock()).values())):
                raise ValueError
        except (ValueError, TypeError) as error:
            advice = "Restore it, or delete it and pull."
            raise UnreadableFile(f"{self.lock_path} cannot be read. {advice}") from error
        return lock

    def write_lock(self, lock: Lock) -> None:
        text = json.dumps({"version": FORMAT_VERSION, **asdict(lock)}, indent=2)
        _replace(self.lock_path, f"{text}\n".encode())


def _replace(path: Path, data: bytes) -> None:
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, data, stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o644)
