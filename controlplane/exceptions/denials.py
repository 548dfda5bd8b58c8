"""Reads a denial, from a device's request or from an audit line, into an unsaved request."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone

from agent_client.allowances.grants import SIGNED_LAYERS, can_be_lifted, is_positional
from controlplane.exceptions.grants import policy_id_of
from controlplane.exceptions.models import TEXT_CHARS, ExceptionRequest
from controlplane.fleet.models import Device
from controlplane.policies.models import Policy
from controlplane.text import storable

_DIGEST = re.compile(r"[0-9a-f]{32}")
_RULE_CHARS = 255
_ADDRESSES = 8
_DETECTORS = 50


def is_liftable(layer: str, rule: str) -> bool:
    return layer in SIGNED_LAYERS and 0 < len(rule) <= _RULE_CHARS and can_be_lifted(rule)


def read_denial(device: Device, denial: Mapping[str, Any]) -> ExceptionRequest:
    layer, rule = _text(denial, "layer", 32), _text(denial, "policy_id", _RULE_CHARS + 1)
    if not is_liftable(layer, rule):
        raise ValidationError(
            "Only a rule of the organisation's or a group's policy can be lifted, "
            "and none that protects Checkrein itself."
        )
    if is_positional(rule) and not denial.get("rule_definition"):
        raise ValidationError(
            "That rule has no id, and the client that denied the call was too old to name it "
            "exactly. Upgrade the client, and let the agent try again."
        )
    if not (policy_id := policy_id_of(device, layer)):
        raise ValidationError("That rule is a group's, and the device is no longer in a group.")
    # Under the policy that it has now, the same id would be another rule.
    slug = _text(denial, "policy", 255)
    if slug and not Policy.objects.filter(id=policy_id, slug=slug).exists():
        raise ValidationError(
            "The device no longer has the policy that denied this call. Let the agent try again."
        )
    return ExceptionRequest(
        device=device,
        policy_id=policy_id,
        layer=layer,
        rule=rule,
        rule_definition=_digest(denial, "rule_definition"),
        fingerprint=_digest(denial, "fingerprint"),
        event=_text(denial, "id", 128),
        denied_at=_believed(_text(denial, "ts", 64)),
        rule_reason=_text(denial, "reason", 4000),
        action=f"{_text(denial, 'tool', 255)}:{_text(denial, 'method', 255)}".strip(":"),
        subject=_text(denial, "subject", 2000),
        agent=_text(denial, "agent", 64),
        cwd=_text(denial, "cwd", 4096),
        detectors=[
            _text(finding, "rule_id", 255)
            for finding in _list(denial, "dlp_findings")[:_DETECTORS]
            if isinstance(finding, dict)
        ],
    )


def read_report(device: Device, report: Mapping[str, Any]) -> ExceptionRequest:
    """What `checkrein request` sent."""
    if report.get("version") != 1:
        raise ValidationError("This server reads requests of `version` 1.")
    if not isinstance(denial := report.get("denial"), dict):
        raise ValidationError("`denial` must be an object.")
    request = read_denial(device, denial)
    request.reason = _text(report, "reason", TEXT_CHARS).strip()
    request.user = _text(report, "user", 255)
    addresses = _list(report, "addresses")[:_ADDRESSES]
    request.addresses = [a for a in addresses if isinstance(a, str) and _DIGEST.fullmatch(a)]
    if not (request.fingerprint and request.reason):
        raise ValidationError("A request needs a `reason`, and its denial a `fingerprint`.")
    return request


def _text(values: Mapping[str, Any], key: str, limit: int) -> str:
    if not isinstance(value := values.get(key), str | None):
        raise ValidationError(f"`{key}` must be text.")
    return storable(value or "", limit)


def _list(values: Mapping[str, Any], key: str) -> list[Any]:
    if not isinstance(value := values.get(key), list | None):
        raise ValidationError(f"`{key}` must be a list.")
    return value or []


def _digest(values: Mapping[str, Any], key: str) -> str:
    if (value := _text(values, key, 33)) and not _DIGEST.fullmatch(value):
        raise ValidationError(f"`{key}` must be 32 hex digits.")
    return value


def _believed(text: str) -> datetime:
    now = timezone.now()
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text).astimezone(UTC)
        if moment.year >= 2000 and moment <= now:
            return moment
    return now
