"""The three signed documents. The server writes them and the device reads them with this code."""

import hashlib
import json
from dataclasses import MISSING, asdict, dataclass, field, fields
from typing import Any, ClassVar, Self, get_origin

from agent_client.trust.dsse import TrustError, key_id

SCHEMA = 1
# Of a bundle with a group's policy, which an older client must refuse rather than overlook.
GROUP_SCHEMA = 2
# The most that the header `Checkrein-Sequence` can say.
MAX_SEQUENCE = 10**15 - 1
ACTIVE = "active"
QUARANTINED = "quarantined"


class UnsupportedError(TrustError):
    """The document is authentic, but this client is too old to enforce it."""


def digest(payload: bytes) -> str:
    """Names a payload, not its envelope, so that signing it again keeps its name."""
    return hashlib.sha256(payload).hexdigest()


@dataclass(frozen=True, kw_only=True)
class Document:
    PAYLOAD_TYPE: ClassVar[str]
    NEWEST_SCHEMA: ClassVar[int] = SCHEMA

    schema: int = SCHEMA
    org: str

    def to_payload(self) -> bytes:
        return json.dumps(asdict(self), separators=(",", ":")).encode()

    @classmethod
    def from_payload(cls, payload: bytes) -> Self:
        """Unknown keys are ignored: one that a client must understand raises `schema`."""
        try:
            values = dict(json.loads(payload))
        except (ValueError, TypeError, RecursionError) as error:
            raise TrustError("its payload is not a JSON object") from error
        if values.get("schema") not in range(1, cls.NEWEST_SCHEMA + 1):
            raise UnsupportedError(
                f"it has schema {values.get('schema')!r}, and this client reads {cls.NEWEST_SCHEMA}"
            )
        for known in fields(cls):
            required = known.default is MISSING and known.default_factory is MISSING
            kind: Any = get_origin(known.type) or known.type
            if (required or known.name in values) and not isinstance(values.get(known.name), kind):
                raise TrustError(f"its field {known.name!r} is missing or malformed")
        return cls(**{f.name: values[f.name] for f in fields(cls) if f.name in values})


@dataclass(frozen=True, kw_only=True)
class Root(Document):
    """Which keys may sign. Signed by its own root keys and by those of the version before."""

    PAYLOAD_TYPE: ClassVar[str] = "application/vnd.checkrein.root+json"

    version: int
    root_keys: list[str]
    online_keys: list[str]
    # Those of `online_keys` that no longer sign. They stay listed for client 0.1, which replaces
    # its files one at a time and would take a mix of old and new for tampering.
    retired_keys: list[str] = field(default_factory=list)
    recovery_keys: list[str] = field(default_factory=list)
    # The ids of all keys that have ever been revoked.
    revoked_keys: list[str] = field(default_factory=list)

    @property
    def signing_keys(self) -> list[str]:
        live = (key for key in self.online_keys if key not in self.retired_keys)
        return [key for key in live if key_id(key) not in self.revoked_keys]


@dataclass(frozen=True, kw_only=True)
class Bundle(Document):
    """One immutable policy version, compiled to data."""

    PAYLOAD_TYPE: ClassVar[str] = "application/vnd.checkrein.bundle+json"
    NEWEST_SCHEMA: ClassVar[int] = GROUP_SCHEMA

    slug: str
    version: int
    published_at: str
    policy: dict[str, Any]
    # The `slug`, `version` and `policy` of the device's group, which builds on the above.
    group: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Assignment(Document):
    """Which bundle one device is to enforce, and in what state."""

    PAYLOAD_TYPE: ClassVar[str] = "application/vnd.checkrein.assignment+json"

    device: str
    sequence: int
    bundle_digest: str
    bundle_size: int
    issued_at: str
    stale_after: str
    state: str = ACTIVE
    # The id of the device's own tamper quarantine that an admin has cleared.
    released: str = ""
    # Why an admin has quarantined the device.
    notice: str = ""
    exceptions: list[dict[str, Any]] = field(default_factory=list)
