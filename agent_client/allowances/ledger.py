"""`exceptions/ledger.json`: the key that fingerprints denied calls, and the once-grants spent.

A plain digest of a call would let the server guess a short secret in it, so the digest is keyed,
and the key never leaves this machine. It shares a file with the spent grants on purpose: whoever
deletes the record of a use deletes the key too, and then no once-grant matches any call.
"""

import hmac
import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

from agent_client.allowances.grants import Grant
from agent_client.allowances.once import ECHO_SECONDS, spell_out
from agent_client.engine.call import Call
from agent_client.engine.decision import Decision
from agent_client.files import read_record, write_record
from agent_client.home import Home
from agent_client.trust.device import Device

_LOCK_SECONDS = 2
# Past a grant's expiry, in case the clock is put back a little.
_KEPT_SECONDS = 7 * 86_400


@dataclass(frozen=True, slots=True)
class Attempt:
    """Who is asking. An agent may ask about one call through several registrations."""

    route: str = ""
    conversation: str = ""
    # Names this run of the hook, which is repeated if its answer was lost.
    id: str = ""


@dataclass(slots=True)
class _Use:
    at: float
    forget_at: float
    caller: str
    # The id of the attempt that came by each route.
    routes: dict[str, str] = field(default_factory=dict)

    def admits(self, caller: str, attempt: Attempt) -> bool:
        if self.caller != caller or not 0 <= time.time() - self.at < ECHO_SECONDS:
            return False
        earlier = self.routes.get(attempt.route)
        return earlier is None or (bool(attempt.id) and earlier == attempt.id)


@dataclass(slots=True)
class _Ledger:
    key: bytes
    uses: dict[str, _Use]


def folder(home: Home) -> Path:
    return home.path / "exceptions"


def fingerprint(home: Home, device: Device, call: Call, decision: Decision, *, create: bool) -> str:
    """Names this call's denial by this rule. "" if there is no key, and none could be made."""
    ledger = _load(home)
    if ledger is None and create:
        with suppress(OSError), _locked(home):
            ledger = _load(home) or _save(home, _Ledger(os.urandom(32), {}))
    if ledger is None:
        return ""
    text = f"{device.id} {decision.layer} {spell_out(call, decision)}"
    return hmac.digest(ledger.key, text.encode(), "sha256").hex()[:32]


def spent(home: Home) -> Collection[str]:
    return ledger.uses if (ledger := _load(home)) else ()


def is_open(home: Home, grant: Grant, call: Call, attempt: Attempt | None) -> bool:
    """Whether `spend` would succeed now. With no attempt, whether the grant is untouched."""
    if (ledger := _load(home)) is None:
        return False
    use = ledger.uses.get(grant.id)
    return use is None or (attempt is not None and use.admits(_caller(call, attempt), attempt))


def spend(home: Home, grants: Collection[Grant], call: Call, attempt: Attempt) -> bool:
    """All of them or none. A use that cannot be written down is not made."""
    with suppress(OSError), _locked(home):
        if (ledger := _load(home)) is None:
            return False
        now, caller = time.time(), _caller(call, attempt)
        for grant in grants:
            forget_at = datetime.fromisoformat(grant.expires_at).timestamp() + _KEPT_SECONDS
            use = ledger.uses.setdefault(grant.id, _Use(now, forget_at, caller))
            if not use.admits(caller, attempt):
                return False
            use.routes[attempt.route] = attempt.id
        ledger.uses = {name: use for name, use in ledger.uses.items() if now < use.forget_at}
        _save(home, ledger)
        return True
    return False


def _caller(call: Call, attempt: Attempt) -> str:
    return f"{call.host} {attempt.conversation}"[:256]


@contextmanager
def _locked(home: Home) -> Iterator[None]:
    """Raises `OSError`, for a timeout too."""
    from filelock import FileLock

    folder(home).mkdir(mode=0o700, exist_ok=True)
    with FileLock(folder(home) / "ledger.lock", _LOCK_SECONDS, mode=0o600):
        yield


def _load(home: Home) -> _Ledger | None:
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        if record := read_record(folder(home) / "ledger.json"):
            uses = {name: _Use(**use) for name, use in record["uses"].items()}
            return _Ledger(bytes.fromhex(record["key"]), uses)
    return None


def _save(home: Home, ledger: _Ledger) -> _Ledger:
    uses = {name: asdict(use) for name, use in ledger.uses.items()}
    write_record(folder(home) / "ledger.json", {"key": ledger.key.hex(), "uses": uses})
    return ledger
