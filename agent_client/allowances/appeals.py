"""`exceptions/denials/CODE.json`: what `checkrein request CODE` would send about a denial.

That is cut from the denial's audit event, and adds only the name of the policy that denied it.
"""

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from agent_client.allowances import ledger
from agent_client.allowances.once import CODE_CHARS, as_code, forget_oldest
from agent_client.engine.layer import GROUP_LAYER
from agent_client.files import FORMAT_VERSION, read_record
from agent_client.home import Home
from agent_client.posture import Posture

_KEYS = (
    *("id", "ts", "layer", "policy_id", "reason", "tool", "method", "subject", "agent", "cwd"),
    *("dlp_findings", "fingerprint", "rule_definition"),
)
# The journal records a call once, though it may come by several routes within this time.
_TWIN_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Appeal:
    denial: dict[str, Any]
    # These two are never sent. A denial under an earlier enrollment is not this organisation's.
    device: str
    sealed: dict[str, Any]


def remember(home: Home, posture: Posture, event: Mapping[str, Any], sealed: dict[str, Any]) -> str:
    """The denial's code, or "" if it has none, or it could not be kept."""
    code = str(event.get("fingerprint", ""))[:CODE_CHARS]
    device, verified = posture.device, posture.verified
    if not (code and device and verified):
        return ""
    bundle = verified.bundle
    policy = bundle.group.get("slug", "") if event["layer"] == GROUP_LAYER else bundle.slug
    denial = {key: event.get(key, "") for key in _KEYS} | {"policy": policy}
    path = _path(home, code)
    with suppress(OSError):
        if held := recall(home, code):
            # A code that a person may have seen never comes to mean another call.
            if held.denial["fingerprint"] != event["fingerprint"]:
                return ""
            is_recent = 0 <= time.time() - path.stat().st_mtime < _TWIN_SECONDS
            if is_recent and held.denial["policy"] == policy:
                return code
        path.parent.mkdir(mode=0o700, exist_ok=True)
        appeal = Appeal(denial, device.id, sealed)
        # Not flushed to disk: the agent is waiting, and another try gives the code again.
        draft = path.with_name(f".{os.urandom(6).hex()}")
        draft.write_text(json.dumps({"version": FORMAT_VERSION, **asdict(appeal)}))
        draft.replace(path)
        with suppress(OSError):
            forget_oldest(path.parent)
        return code
    return ""


def recall(home: Home, code: str) -> Appeal | None:
    with suppress(OSError, ValueError, TypeError):
        if (code := as_code(code)) and (record := read_record(_path(home, code))):
            appeal = Appeal(**record)
            return appeal if set(appeal.denial) == {*_KEYS, "policy"} else None
    return None


def _path(home: Home, code: str) -> Path:
    return ledger.folder(home) / "denials" / f"{code}.json"
