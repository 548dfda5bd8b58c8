"""A denial's code. `denials/CODE.json` says which call it stands for; renamed, it is a grant."""

import hashlib
import json
import os
import re
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from agent_client.engine.call import Call
from agent_client.engine.decision import Decision
from agent_client.errors import ClientError
from agent_client.files import FORMAT_VERSION, read_record
from agent_client.home import Home

GRANT_MINUTES = 60
CODE_CHARS = 8
ECHO_SECONDS = 5
_KEPT = 200


@dataclass(frozen=True, slots=True)
class Denial:
    # Of the whole call and the rule. The code is its start.
    digest: str
    rule: str
    # Redacted, for the person who decides.
    subject: str

    @classmethod
    def of(cls, call: Call, decision: Decision) -> "Denial":
        digest = hashlib.sha256(spell_out(call, decision).encode()).hexdigest()
        return cls(digest, decision.rule_id, decision.subject or decision.tool)

    @property
    def code(self) -> str:
        return self.digest[:CODE_CHARS]


def spell_out(call: Call, decision: Decision) -> str:
    """Everything that makes this call, denied by this rule, the same as another."""
    arguments = dict(call.arguments)
    if "command" in arguments:
        # A model words this label anew at each try, and it changes nothing that runs.
        arguments.pop("description", None)
    whole = [decision.rule_id, call.tool, call.cwd, arguments]
    return json.dumps(whole, default=repr, sort_keys=True)


def as_code(text: str) -> str:
    """What a person typed, as a code. "" if it cannot be one."""
    code = text.strip().lower()
    return code if re.fullmatch(f"[0-9a-f]{{{CODE_CHARS}}}", code) else ""


def is_offered(home: Home, code: str) -> bool:
    return bool(as_code(code) and _read(_pending(home, as_code(code))))


def offer(home: Home, denial: Denial) -> str:
    """The code, or "" if it could not be kept."""
    path = _pending(home, denial.code)
    with suppress(OSError):
        # A code that a person may have seen never comes to mean another call.
        if held := _read(path):
            return denial.code if held.digest == denial.digest else ""
        home.denials.mkdir(mode=0o700, exist_ok=True)
        path.write_text(json.dumps({"version": FORMAT_VERSION, **asdict(denial)}))
        forget_oldest(home.denials)
        return denial.code
    return ""


def grant(home: Home, code: str) -> Denial:
    code = as_code(code)
    for path in (_pending(home, code), _granted(home, code)) if code else ():
        if denial := _read(path):
            for used in home.denials.glob(f"{code}.used-*"):
                used.unlink()
            path.touch()
            path.replace(_granted(home, code))
            return denial
    raise ClientError("No recent denial has that code. Let the agent try again, for a new one.")


def is_granted(home: Home, denial: Denial) -> bool:
    path = _granted(home, denial.code)
    with suppress(OSError):
        is_fresh = time.time() - path.stat().st_mtime < GRANT_MINUTES * 60
        return is_fresh and (held := _read(path)) is not None and held.digest == denial.digest
    return False


def use(home: Home, denial: Denial, route: str) -> bool:
    """True once for each route, and briefly, since an agent may ask twice about one call."""
    mark = hashlib.sha256(route.encode(errors="replace")).hexdigest()[:CODE_CHARS]
    with suppress(OSError):
        (home.denials / f"{denial.code}.used-{mark}").touch(exist_ok=False)
        nearly_expired = time.time() - GRANT_MINUTES * 60 + ECHO_SECONDS
        os.utime(_granted(home, denial.code), (nearly_expired, nearly_expired))
        return True
    return False


def _read(path: Path) -> Denial | None:
    with suppress(OSError, ValueError, TypeError):
        return Denial(**record) if (record := read_record(path)) else None
    return None


def forget_oldest(folder: Path) -> None:
    names = os.listdir(folder)
    if len(names) > 2 * _KEPT:
        for path in sorted((folder / name for name in names), key=os.path.getmtime)[:-_KEPT]:
            path.unlink(missing_ok=True)


def _pending(home: Home, code: str) -> Path:
    return home.denials / f"{code}.json"


def _granted(home: Home, code: str) -> Path:
    return home.denials / f"{code}.granted"
