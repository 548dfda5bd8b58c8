"""Reads one audit line into an event. It never raises: a bad line yields what can be saved."""

import hashlib
import json
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models.base import ModelState

from agent_client import limits
from audit_ingest.clean_lines import (
    BOOLEANS,
    COLUMN_CHARS,
    ITEM_CHARS,
    LIST_ITEMS,
    NAME_LISTS,
    TEXTS,
    read_clean,
)
from audit_ingest.models import DECISIONS, Event, Flag
from controlplane.fleet.heartbeat import MAX_COUNT
from controlplane.fleet.models import Device
from controlplane.text import storable

# How long a machine might believably have been offline.
OLDEST_BELIEVED = timedelta(days=366)

_INVALID = Flag.INVALID.value
_STREAM = re.compile(r"[0-9a-f]{32}")
_HASH_OR_EMPTY = re.compile(r"(?:[0-9a-f]{64})?")


def parse_line(line: bytes, *, device: Device, received_at: datetime) -> Event:
    columns, sound = read_clean(line), True
    if columns is None:
        reader = _Reader(line)
        columns, sound = reader.columns(), reader.sound
    if not (columns["seq"] and _STREAM.fullmatch(columns["stream"])):
        columns |= {"stream": "", "seq": 0}
    seq, claimed = columns["seq"], claimed_time(columns["claimed_ts"])
    is_valid = (
        sound
        and len(line) <= limits.EVENT_BYTES
        and seq
        and claimed
        and columns["decision"] in DECISIONS
        and _HASH_OR_EMPTY.fullmatch(columns["prev"])
    )
    line_hash, org = hashlib.sha256(line).hexdigest(), device.org
    columns.update(
        # Two devices can each write the same garbage, but not the same place in a stream.
        id=_event_id(org.id if seq else device.id, seq, line_hash),
        org_id=org.id,
        device_id=device.id,
        received_at=received_at,
        ts=_believed(claimed, received_at, org.retention_days),
        flag="" if is_valid else _INVALID,
        line=line[: limits.EVENT_BYTES],
        hash=line_hash,
        _state=ModelState(),
    )
    # As unpickling does it. The constructor would take longer than all the rest.
    event = Event.__new__(Event)
    event.__dict__ = columns
    return event


class _Reader:
    """An absent or null key reads as empty. A wrong type does too, and clears `sound`."""

    def __init__(self, line: bytes) -> None:
        self.sound = True
        self.values: dict[str, Any] = {}
        try:
            text = line.decode()
        except UnicodeDecodeError:
            text, self.sound = line.decode(errors="replace"), False
        with suppress(ValueError, RecursionError):
            values = self._load(text)
            if isinstance(values, dict):
                self.values = values

    def columns(self) -> dict[str, Any]:
        return {
            **{column: self.text(key, COLUMN_CHARS[column]) for key, column in TEXTS.items()},
            **{key: self.typed(key, bool, False) for key in BOOLEANS},
            **{key: self.names(key) for key in NAME_LISTS},
            "dlp_findings": self.findings(),
            "bundle_version": self.count("bundle_version"),
            "stream": self.typed("stream", str, ""),
            "seq": self.count("seq"),
        }

    def _load(self, text: str) -> object:
        try:
            return _STRICT.decode(text)
        except ValueError:
            # NaN, a raw control character or an endless integer spoils only its own key.
            self.sound = False
            return _LENIENT.decode(text)

    def typed(self, key: str, kind: type, empty: Any) -> Any:
        value = self.values.get(key)
        if type(value) is kind:
            return value
        self.sound &= value is None
        return empty

    def text(self, key: str, limit: int) -> str:
        return storable(self.typed(key, str, ""), limit)

    def count(self, key: str) -> int | None:
        value = self.values.get(key)
        self.sound &= value is None or _is_count(value)
        return value if _is_count(value) else None

    def names(self, key: str) -> list[str]:
        items = self.typed(key, list, [])[:LIST_ITEMS]
        names = [storable(item, ITEM_CHARS) for item in items if isinstance(item, str)]
        self.sound &= len(names) == len(items)
        return names

    def findings(self) -> list[dict[str, object]]:
        items = self.typed("dlp_findings", list, [])[:LIST_ITEMS]
        findings = [finding for item in items if (finding := _finding(item))]
        self.sound &= len(findings) == len(items)
        return findings


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


_STRICT = json.JSONDecoder(parse_constant=_refuse_constant)
_LENIENT = json.JSONDecoder(strict=False, parse_int=lambda digits: int(digits[:30]))


def _finding(item: object) -> dict[str, object] | None:
    if not isinstance(item, dict) or not _is_count(item.get("count")):
        return None
    finding: dict[str, object] = {}
    for key in ("rule_id", "category", "action"):
        if not isinstance(item.get(key), str):
            return None
        finding[key] = storable(item[key], ITEM_CHARS)
    return finding | {"count": item["count"]}


def _is_count(value: object) -> bool:
    return type(value) is int and 0 <= value <= MAX_COUNT


def claimed_time(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _believed(claimed: datetime | None, received_at: datetime, kept_days: int | None) -> datetime:
    # A clock set to 1970 must not hide an event from a search of the day that it arrived, nor
    # have it expire unseen.
    oldest = min(OLDEST_BELIEVED, timedelta(kept_days)) if kept_days else OLDEST_BELIEVED
    if claimed and received_at - oldest <= claimed <= received_at:
        return claimed.astimezone(UTC)
    return received_at


def _event_id(owner: UUID, seq: int, line_hash: str) -> UUID:
    """The same line always gets the same id. It starts with `seq`, which breaks ties in time."""
    rest = hashlib.sha256(owner.bytes + line_hash.encode()).digest()[:12]
    return UUID(bytes=(seq % 2**32).to_bytes(4) + rest)
