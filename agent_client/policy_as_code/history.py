"""What git knows of the policy file. Outside a repository, or without git, it knows nothing."""

import re
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from agent_client.errors import ClientError
from agent_client.policy_as_code.local import decoded

# A job cannot commit a lock file, so a version's note ends with the commit that it came from.
_STAMP = re.compile(r"\[git ([0-9a-f]{12,64})\]\Z")
_COMMIT_CHARS = 16
_NOTE_CHARS = 500
_SEARCHED_COMMITS = 200
# `git merge-file` exits with the number of conflicts, up to this.
_MOST_CONFLICTS = 127


def stamped(note: str, commit: str) -> str:
    stamp = f" [git {commit[:_COMMIT_CHARS]}]" if commit else ""
    # A commit message is a natural note, and may be of any length.
    return (_STAMP.sub("", note.strip())[: _NOTE_CHARS - len(stamp)] + stamp).strip()


def commit_in(note: str) -> str:
    return found[1] if (found := _STAMP.search(note)) else ""


class History:
    def __init__(self, path: Path) -> None:
        path = path.resolve()
        self._folder, self._name = path.parent, f"./{path.name}"

    def commit_of(self, text: str) -> str:
        """The last commit to change the file, if that left it as `text`."""
        last = self._commits("HEAD", 1)
        return last[0] if last and self.text_at(last[0]) == text else ""

    def includes(self, commit: str, text: str) -> bool:
        """Whether the checkout descends from that commit, where the file was `text`."""
        return self._is_ancestor(commit, "HEAD") and self.text_at(commit) == text

    def precedes(self, earlier: str, later: str) -> bool:
        return self._is_ancestor(earlier, later) and not self._is_ancestor(later, "HEAD")

    def returned_to(self, text: str, *, after: str) -> bool:
        if not self._is_ancestor(after, "HEAD"):
            return False
        later = self._commits(f"{after}..HEAD", _SEARCHED_COMMITS)
        return any(self.text_at(commit) == text for commit in later)

    def text_at(self, commit: str) -> str | None:
        data = self._git("cat-file", "blob", f"{commit}:{self._name}")
        with suppress(UnicodeDecodeError):
            return None if data is None else decoded(data)
        return None

    def is_shallow(self) -> bool:
        return (self._git("rev-parse", "--is-shallow-repository") or b"").strip() == b"true"

    def _is_ancestor(self, earlier: str, later: str) -> bool:
        if not (earlier and later):
            return False
        return self._git("merge-base", "--is-ancestor", earlier, later) is not None

    def _commits(self, span: str, most: int) -> list[str]:
        found = self._git("rev-list", f"--max-count={most}", span, "--", self._name)
        return (found or b"").decode().split()

    def _git(self, *words: str) -> bytes | None:
        with suppress(OSError):
            done = _run_git(self._folder, "--literal-pathspecs", *words)
            return None if done.returncode else done.stdout
        return None


def merged(*, ours: str, base: str, theirs: str) -> tuple[str, int]:
    """The text with both sides' changes, and the number of conflicts marked in it."""
    texts = {"yours": ours, "base": base, "server": theirs}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in texts.items():
            Path(folder, name).write_bytes(text.encode())
        try:
            done = _run_git(Path(folder), "merge-file", "--stdout", *texts)
        except OSError as error:
            raise ClientError("Merging needs git, which could not be run.") from error
    if not 0 <= done.returncode <= _MOST_CONFLICTS:
        raise ClientError(f"git could not merge: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(), done.returncode


def _run_git(folder: Path, *words: str) -> subprocess.CompletedProcess[bytes]:
    command = ["git", "-C", str(folder), *words]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
