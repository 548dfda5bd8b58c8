"""The generated key-encryption key, and the files that a rotation puts beside it."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class KeyFile:
    path: Path
    # What it held when this process started.
    at_start: str = field(repr=False)

    @property
    def next(self) -> Path:
        return self.path.with_suffix(".next")

    def retired(self, label: str) -> Path:
        return self.path.with_suffix(f".retired-{label}")

    def other_keys(self) -> list[str]:
        """Read afresh, so that a running server follows a rotation."""
        keys = []
        # In the order in which a key moves through them, so that a rename cannot hide one.
        for pattern in self.next.name, self.path.name, self.retired("*").name:
            for path in self.path.parent.glob(pattern):
                with suppress(OSError):
                    keys.append(read_key(path))
        return [key for key in keys if key != self.at_start]

    def promote_next(self, *, retired_as: str) -> Path:
        """Returns where the old key now is. At no moment is either key without a file."""
        retired = self.retired(retired_as)
        with suppress(FileExistsError):
            os.link(self.path, retired)
        self.flush_folder()
        self.next.replace(self.path)
        self.flush_folder()
        return retired

    def flush_folder(self) -> None:
        flush_folder(self.path.parent)


def flush_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def read_key(path: Path) -> str:
    return path.read_text(errors="replace").strip()
