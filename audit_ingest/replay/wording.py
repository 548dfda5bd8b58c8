"""A replay's result in words."""

from collections.abc import Mapping
from typing import Any

from agent_client.engine.replay.compare import Change
from agent_client.engine.replay.model import Gap
from audit_ingest.replay.models import Replay

VERBS = {
    Change.DENIED: "deny",
    Change.ASKED: "ask about",
    Change.WARNED: "warn of",
    Change.ALLOWED: "allow",
}
CAUSES = {
    Gap.KEYS_ONLY: "The command, path or URL was not recorded",
    Gap.REDACTED: "Part of the call was redacted",
    Gap.CUT: "The call was too long to record whole",
    Gap.CONTENTS: "File contents are never recorded",
    Gap.ARGUMENTS: "Only the name of an argument was recorded",
    Gap.PROMPT: "Prompts are never recorded",
    Gap.PATHS: "The record does not show where one path ends and the next begins",
    Gap.WORKDIR: "The call named a working folder, which is not recorded",
    Gap.MACHINE: "It depends on the machine's system, home folder or temp folder",
    Gap.GIT: "It depends on the state of a git repository",
    Gap.MASKED: "It depends on the text that a mask would leave",
    Gap.SLOW: "The call could not be judged in time",
    Gap.UNREADABLE: "The event could not be read as a call",
}


def summary(replay: Replay) -> str:
    """Empty until it is done."""
    if (result := replay.result) is None:
        return ""
    if not result["calls"]:
        return "The devices that this policy governs recorded no calls."
    changes = [f"{VERBS[each['change']]} {calls_by(each)}" for each in result["changes"]]
    unknown, total = sum(each["calls"] for each in result["undecidable"]), result["calls"]
    if changes:
        said = f"Would newly {', and '.join(changes)}."
    elif unknown:
        said = "No change was found."
    else:
        return f"Would change nothing in {_counted(total, 'call', 'calls')}."
    if unknown:
        verb = "is" if unknown == 1 else "are"
        said += f" {unknown:,} of {_counted(total, 'call', 'calls')} {verb} undecidable."
    return said


def calls_by(counts: Mapping[str, Any]) -> str:
    people = _counted(counts["people"], "person", "people")
    return f"{_counted(counts['calls'], 'call', 'calls')} by {people}"


def _counted(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
