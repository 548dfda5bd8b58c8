"""Pulling and pushing. Neither replaces work that its caller has not seen, unless forced."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agent_client.errors import ClientError
from agent_client.policy_as_code.admin_api import AdminApi, Answer
from agent_client.policy_as_code.history import merged, stamped
from agent_client.policy_as_code.local import Lock, PolicyFile, digest
from agent_client.policy_as_code.standing import Standing
from agent_client.sync.server import ServerError

_ATTEMPTS = 4
_REPLAY_SECONDS = 1800
_LONGEST_POLL_SECONDS = 3.0


class Unseen(ClientError):
    """Someone's work is in the way."""


@dataclass(frozen=True)
class Pulled:
    # updated, unchanged, kept (local edits, and nothing new), merged or conflicts.
    state: str
    policy_version: int
    has_unseen_draft: bool


@dataclass(frozen=True)
class Pushed:
    # published, pending, unchanged or superseded.
    state: str
    policy_version: int
    proposal: str | None = None


def pull(
    api: AdminApi, slug: str, file: PolicyFile, *, draft: bool, merge: bool, force: bool
) -> Pulled:
    standing = Standing(api, slug, file)
    ours = None if force else file.read()
    takes_draft = draft and standing.draft["unpublished"]
    theirs = standing.draft["source"] if takes_draft else standing.latest["source"]
    seen_draft = standing.lock.draft_sha256
    if ours == theirs:
        state, text = "unchanged", theirs
    elif (
        not ours
        or (takes_draft and digest(ours) == seen_draft)
        or (base := standing.base_text()) == ours
    ):
        state, text, seen_draft = "updated", theirs, ""
    elif standing.has_seen_version and (not takes_draft or standing.has_seen_draft):
        state, text = "kept", ours
    elif (other := file.read_lock().policy) not in ("", slug):
        raise Unseen(
            f"{file.path} holds the policy `{other}`. Name another file for `{slug}`, "
            "or add --force to replace this one."
        )
    elif merge:
        text, conflicts = merged(ours=ours, base=base or "", theirs=theirs)
        state = "conflicts" if conflicts else "merged"
    else:
        raise Unseen(
            f"{file.path} has changes that the server lacks, and the server has others. "
            "Add --merge to keep both, or --force to discard yours."
        )
    # The lock comes second, so that it never claims a text which the file did not get.
    if text != ours:
        file.write(text)
    lock = standing.as_lock(digest(theirs) if takes_draft else seen_draft)
    if lock != standing.lock:
        file.write_lock(lock)
    standing.lock = lock
    return Pulled(state, standing.number, not standing.has_seen_draft)


def push(
    api: AdminApi, slug: str, file: PolicyFile, *, note: str, stage: Mapping[str, Any], force: bool
) -> Pushed:
    """The server refuses if anything changed after the check, which is then made again."""
    text = file.required()
    for _ in range(_ATTEMPTS - 1):
        try:
            return _push_once(api, slug, file, text, note, stage, force)
        except ServerError as error:
            if error.status != 409:
                raise
    return _push_once(api, slug, file, text, note, stage, force)


def _push_once(
    api: AdminApi,
    slug: str,
    file: PolicyFile,
    text: str,
    note: str,
    stage: Mapping[str, Any],
    force: bool,
) -> Pushed:
    standing = Standing(api, slug, file)
    commit = standing.history.commit_of(text)
    is_same = text == standing.latest["source"]
    if is_same and not (standing.is_rolling_out and "percent" in stage):
        if not commit:
            _record(file, standing.as_lock(standing.lock.draft_sha256))
        return Pushed("unchanged", standing.number)
    if is_same:
        standing.lock = standing.as_lock(standing.lock.draft_sha256)
    if not force and (unseen := standing.unseen(text)):
        if standing.is_ahead_of(commit):
            return Pushed("superseded", standing.number)
        raise Unseen(unseen)
    guards = {"base_version": standing.number, "revision": standing.draft["revision"]}
    body = {"source": text, "note": stamped(note, commit), **guards, **stage}
    answer = api.post(f"policies/{slug}/publish", body)
    if answer.get("state") == "pending":
        pushed = Pushed("pending", standing.number, answer["id"])
        lock = standing.as_lock(digest(text))
    else:
        pushed = Pushed("published", answer["version"])
        newest = max(standing.newest, pushed.policy_version)
        lock = Lock(slug, pushed.policy_version, digest(text), newest)
    # A commit speaks for itself, and a job's checkout should stay clean.
    if not commit:
        _record(file, lock)
    return pushed


def _record(file: PolicyFile, lock: Lock) -> None:
    # The push has happened. Without the lock, the next one only asks for a pull first.
    with suppress(OSError):
        file.write_lock(lock)


def replay(
    api: AdminApi, slug: str, text: str, *, days: int, on_progress: Callable[[int], None]
) -> Answer:
    """Waits for it to end."""
    answer = api.post(f"policies/{slug}/replays", {"source": text, "days": days})
    give_up, pause = time.monotonic() + _REPLAY_SECONDS, 0.1
    while answer["state"] in ("queued", "running"):
        if time.monotonic() > give_up:
            raise ServerError("The replay has not ended in 30 minutes. See it in the dashboard.")
        on_progress(answer["progress"])
        time.sleep(pause)
        pause = min(pause * 2, _LONGEST_POLL_SECONDS)
        answer = api.get(f"replays/{answer['id']}")
    if answer["state"] != "done":
        raise ServerError(f"The replay did not finish. {answer.get('error') or ''}".strip())
    return answer
