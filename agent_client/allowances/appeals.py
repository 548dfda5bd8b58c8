"""`exceptions/denials/CODE.json`: what `checkrein request CODE` would send about a denial.

It is cut from the denial's audit event, so it holds nothing that the event does not.
"""

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from agent_client.allowances import ledger
from agent_client.allowances.once import CODE_CHARS, as_code, forget_oldest
from agent_client.files import FORMAT_VERSION, read_record
from agent_client.home import Home

_KEYS = (
    *("id", "ts", "layer", "policy_id", "reason", "tool", "method", "subject", "agent", "cwd"),
    *("dlp_findings", "fingerprint", "rule_definition"),
)
# The journal records a call once, though it may come by several routes within this time.
_TWIN_SECONDS = 10


def remember(home: Home, event: Mapping[str, Any]) -> str:
    """The denial's code, or "" if it has none, or it could not be kept."""
    if not (code := str(event.get("fingerprint", ""))[:CODE_CHARS]):
        return ""
    path = _path(home, code)
    with suppress(OSError):
        if held := recall(home, code):
            # A code that a person may have seen never comes to mean another call.
            if held["fingerprint"] != event["fingerprint"]:
                return ""
            if 0 <= time.time() - path.stat().st_mtime < _TWIN_SECONDS:
                return code
        path.parent.mkdir(mode=0o700, exist_ok=True)
        record = {"version": FORMAT_VERSION, **{key: event.get(key, "") for key in _KEYS}}
        # Not flushed to disk: the agent is waiting, and another try gives the code again.
        draft = path.with_name(f".{os.urandom(6).hex()}")
        draft.write_text(json.dumps(record))
        draft.replace(path)
        with suppress(OSError):
            forget_oldest(path.parent)
        return code
    return ""


def recall(home: Home, code: str) -> dict[str, Any] | None:
    with suppress(OSError, ValueError):
        record = read_record(_path(home, name)) if (name := as_code(code)) else None
        return record if record and set(record) == set(_KEYS) else None
    return None


def _path(home: Home, code: str) -> Path:
    return ledger.folder(home) / "denials" / f"{code}.json"
