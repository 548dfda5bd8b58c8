"""The exceptions in a signed assignment. The server writes them, and the device reads them, with
this code. One that this client does not fully understand lifts nothing."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from agent_client.engine.layer import GROUP_LAYER, ORGANISATION_LAYER
from agent_client.engine.verdict import DEFAULT_RULE
from agent_client.trust.verify import Verified

VERSION = 1
SIGNED_LAYERS = (ORGANISATION_LAYER, GROUP_LAYER)
_POSITIONAL_ID = re.compile(r"(?:rule|dlp)-\d+")
_LABELS = ("name", "reason", "description")


@dataclass(frozen=True, slots=True, kw_only=True)
class Grant:
    id: str
    # `once` lifts the rule for one run of the call with this `fingerprint`; `rule` for any call.
    kind: str
    layer: str
    rule: str
    # What `definition_of` said when the call was denied.
    definition: str
    fingerprint: str
    expires_at: str

    def to_data(self) -> dict[str, Any]:
        return {"version": VERSION, **asdict(self)}

    @property
    def is_once(self) -> bool:
        return self.kind == "once"


def can_be_lifted(rule: str) -> bool:
    return rule == DEFAULT_RULE or not rule.startswith(("checkrein:", "core.self:"))


def is_positional(rule: str) -> bool:
    return bool(_POSITIONAL_ID.fullmatch(rule))


def in_force(verified: Verified | None) -> Iterator[Grant]:
    """Those that have not expired, by this machine's clock."""
    now = datetime.now(UTC)
    for data in verified.assignment.exceptions if verified else ():
        if grant := _read(data, now):
            yield grant


def definition_of(verified: Verified, layer: str, rule: str) -> str:
    """A digest of a rule that has no id of its own, and "" for any other.

    Such a rule is named by its position, so after an edit its name may be another rule's.
    """
    if not is_positional(rule):
        return ""
    bundle = verified.bundle
    policy = bundle.group.get("policy", {}) if layer == GROUP_LAYER else bundle.policy
    found = [
        {key: value for key, value in each.items() if key not in _LABELS}
        for each in (*policy.get("rules", ()), *policy.get("dlp_rules", ()))
        if each.get("id") == rule
    ]
    return hashlib.sha256(json.dumps(found, sort_keys=True).encode()).hexdigest()[:32]


def address_digest(org: str, address: str) -> str:
    """Lets the server tell whether an email address is a member's, without being sent it."""
    text = f"{org} {address.strip().lower()}"
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def _read(data: object, now: datetime) -> Grant | None:
    if not isinstance(data, dict) or data.get("version") != VERSION:
        return None
    fields = {key: value for key, value in data.items() if key != "version"}
    try:
        # An unknown key is refused, since it may have been meant to narrow the grant.
        grant = Grant(**fields)
        is_running = now < datetime.fromisoformat(grant.expires_at)
    except (TypeError, ValueError):
        return None
    is_sound = (
        all(isinstance(value, str) for value in fields.values())
        and grant.id
        and grant.kind == ("once" if grant.fingerprint else "rule")
        and grant.layer in SIGNED_LAYERS
        and can_be_lifted(grant.rule)
    )
    return grant if is_running and is_sound else None
