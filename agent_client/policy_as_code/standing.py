"""What the server holds of a policy, and how much of it a file's author has seen.

They have seen a text if the lock file names it, or if it was pushed from a commit that their
checkout descends from.
"""

from functools import cached_property

from agent_client.policy_as_code.admin_api import AdminApi, Answer
from agent_client.policy_as_code.history import History, commit_in
from agent_client.policy_as_code.local import Lock, PolicyFile, digest, plain

_MERGE = "Run `checkrein policy pull --merge`"


class Standing:
    def __init__(self, api: AdminApi, slug: str, file: PolicyFile) -> None:
        self._api, self.slug, self.history = api, slug, History(file.path)
        self.lock = lock if (lock := file.read_lock()).policy == slug else Lock()
        # The draft first: whatever happens after this changes its revision or the latest version.
        self.draft = self._text(f"policies/{slug}/draft")
        policy = api.get(f"policies/{slug}")
        self.number: int = policy["latest_version"]
        self.is_rolling_out: bool = policy["version"] != self.number
        self.latest = self.version(self.number)
        self._versions: list[Answer] = api.get(f"policies/{slug}/versions?limit=100")["results"]
        self.newest: int = self._versions[0]["version"]

    def version(self, number: int) -> Answer:
        return self._text(f"policies/{self.slug}/versions/{number}")

    def as_lock(self, draft_sha256: str) -> Lock:
        text_sha256 = digest(self.latest["source"])
        return Lock(self.slug, self.number, text_sha256, self.newest, draft_sha256)

    def unseen(self, text: str) -> str:
        """What publishing `text` would replace that its author has not seen, or ""."""
        advice = ""
        if not self.has_seen_version:
            advice = self._about_version()
        elif self.draft["source"] != text and not self.has_seen_draft:
            advice = (
                f"{self.draft['author']} has unpublished changes in the dashboard's draft. "
                "Run `checkrein policy pull --merge --draft`, or have them discarded."
            )
        elif (
            (proposal := self._proposal)
            and proposal["state"] == "pending"
            and proposal["source"] != text
            and not self._has_seen_text(proposal["source"])
        ):
            advice = f"A change by {proposal['author']} awaits approval. Have it decided first."
        if advice and self.history.is_shallow():
            advice += " This clone is shallow, which hides what was pushed from it: fetch it all."
        return advice

    @cached_property
    def has_seen_version(self) -> bool:
        lock, text = self.lock, self.latest["source"]
        if self.as_lock(lock.draft_sha256) == lock:
            return True
        if self.newest > self.number:
            # Building on the older text is not enough: the file must have undone the newer one.
            return self.history.returned_to(text, after=commit_in(self._versions[0]["note"]))
        if (self.number, digest(text)) == (lock.newest_version + 1, lock.draft_sha256):
            return True
        return self.history.includes(commit_in(self.latest["note"]), text)

    @property
    def has_seen_draft(self) -> bool:
        return not self.draft["unpublished"] or self._has_seen_text(self.draft["source"])

    def is_ahead_of(self, commit: str) -> bool:
        """Whether a later commit has been published or proposed already."""
        pending = (
            [self._proposal] if self._proposal and self._proposal["state"] == "pending" else []
        )
        later = (commit_in(each["note"]) for each in (self.latest, *pending))
        return any(self.history.precedes(commit, each) for each in later)

    def base_text(self) -> str | None:
        """The published text that the file was last in step with."""
        if self.has_seen_version:
            return str(self.latest["source"])
        for listed in self._versions:
            commit = commit_in(listed["note"])
            if commit and listed["version"] > self.lock.newest_version:
                text = self.history.text_at(commit)
                if text is not None and self.history.includes(commit, text):
                    return text
        if 0 < self.lock.base_version <= self.newest:
            text = self.version(self.lock.base_version)["source"]
            # A server that was restored from a backup gives its numbers out again.
            return text if digest(text) == self.lock.sha256 else None
        return None

    def _has_seen_text(self, text: str) -> bool:
        if digest(text) == self.lock.draft_sha256:
            return True
        proposal = self._proposal
        return proposal is not None and self.history.includes(commit_in(proposal["note"]), text)

    @cached_property
    def _proposal(self) -> Answer | None:
        """The last. Its text stays in the draft, even once it is rejected."""
        found = self._api.get(f"proposals?policy={self.slug}&limit=1")["results"]
        return Answer(found[0], source=plain(found[0]["source"])) if found else None

    def _about_version(self) -> str:
        if self.newest > self.number:
            return (
                f"Version {self.newest} was rolled back to {self.number}, and this file has not "
                f"taken that in. {_MERGE}."
            )
        who = f"version {self.number}, by {self.latest['author']}"
        return f"This file does not build on {who}. {_MERGE}."

    def _text(self, route: str) -> Answer:
        answer = self._api.get(route)
        answer["source"] = plain(answer["source"])
        return answer
