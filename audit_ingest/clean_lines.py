"""Reads a line that needs no mending, as nearly all do, several times faster than `parsing`."""

from typing import Annotated, Any, TypedDict

import msgspec
from django.db import models

from audit_ingest.models import Event
from controlplane.fleet.heartbeat import MAX_COUNT

LIST_ITEMS, ITEM_CHARS = 1000, 255
COLUMN_CHARS = {
    field.name: field.max_length or 0
    for field in Event._meta.fields
    if isinstance(field, models.CharField)
}
_TEXT_KEYS = (
    *("kind", "decision", "monitored", "escalated_from", "status", "tool", "method", "host_tool"),
    *("policy_id", "reason", "layer", "subject", "agent", "user", "cwd", "conversation"),
    *("call_id", "mode", "bundle_digest", "prev", "settles", "evidence"),
)
# From a line's key to its column.
TEXTS = {key: key for key in _TEXT_KEYS} | {"id": "local_id", "ts": "claimed_ts"}
BOOLEANS = ("dlp_scanned", "tamper_detected", "audit_chain_broken")
NAME_LISTS = ("args_keys", "coverage", "exceptions")

_Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_COUNT)]
_Name = Annotated[str, msgspec.Meta(max_length=ITEM_CHARS)]


class _Finding(TypedDict):
    rule_id: _Name
    category: _Name
    action: _Name
    count: _Count


def _up_to(length: int, kind: Any) -> Any:
    return Annotated[kind, msgspec.Meta(max_length=length)]


_decode = msgspec.json.Decoder(
    msgspec.defstruct(
        "Line",
        [
            ("v", int),
            ("stream", str),
            ("seq", _Count),
            ("bundle_version", _Count | None, None),
            ("dlp_findings", _up_to(LIST_ITEMS, list[_Finding]), []),
            *((column, _up_to(COLUMN_CHARS[column], str), "") for column in TEXTS.values()),
            *((key, bool, False) for key in BOOLEANS),
            *((key, _up_to(LIST_ITEMS, list[_Name]), []) for key in NAME_LISTS),
        ],
        rename={column: key for key, column in TEXTS.items()},
        forbid_unknown_fields=True,
    )
).decode


def read_clean(line: bytes) -> dict[str, Any] | None:
    """Its columns, or None if anything in it would have to be cut, replaced or left out."""
    if b"\\u0000" in line:
        return None
    try:
        columns = msgspec.structs.asdict(_decode(line))
    except (ValueError, RecursionError):
        return None
    del columns["v"]
    return columns
