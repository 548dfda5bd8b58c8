"""From a denial's event to an exception."""

import json
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError

from agent_client.engine.layer import GROUP_LAYER
from audit_ingest import store
from audit_ingest.models import NOT_CALLS, Event
from bundles.models import Bundle
from controlplane.exceptions import denials, inbox
from controlplane.exceptions.models import ExceptionRequest
from controlplane.orgs.access import Actor

_COLUMNS = (
    *("layer", "policy_id", "reason", "tool", "method", "subject", "agent", "cwd"),
    "dlp_findings",
)


def can_be_excepted(event: Event) -> bool:
    is_denied_call = event.decision == "deny" and event.kind not in NOT_CALLS
    return is_denied_call and denials.is_liftable(event.layer, event.policy_id)


def request_for(event: Event) -> ExceptionRequest:
    """Unsaved. Raises `ValidationError` for an event that no exception can answer."""
    if not can_be_excepted(event):
        raise ValidationError(
            "An exception needs a call that the organisation's or a group's policy denied, "
            "by a rule that does not protect Checkrein itself."
        )
    denial = {key: getattr(event, key) for key in _COLUMNS}
    denial |= {"id": event.local_id, "ts": event.ts.isoformat(), "policy": _policy_of(event)}
    request = denials.read_denial(event.device, _line(event) | denial)
    request.user = event.user
    return request


def event_of(request: ExceptionRequest) -> Event | None:
    """The denial, if it has arrived."""
    return store.find_call(request.device_id, request.event) if request.event else None


def except_event(
    *,
    actor: Actor,
    event: Event,
    reason: str,
    scope: str,
    expires_at: datetime | None = None,
    ask_another: bool = False,
) -> ExceptionRequest:
    """The request is approved, or pending if it takes another admin."""
    return inbox.file_from_event(
        actor=actor,
        wanted=request_for(event),
        reason=reason,
        scope=scope,
        expires_at=expires_at,
        ask_another=ask_another,
    )


def _policy_of(event: Event) -> str | None:
    """The slug of the policy that denied it, if its bundle is known."""
    version = "group_version" if event.layer == GROUP_LAYER else "version"
    bundle = Bundle.objects.filter(digest=event.bundle_digest)
    return bundle.values_list(f"{version}__policy__slug", flat=True).first()


def _line(event: Event) -> dict[str, Any]:
    """The fingerprint has no column, since nothing searches by it."""
    with suppress(ValueError, RecursionError):
        if isinstance(line := json.loads(event.line_text), dict):
            return line
    return {}
