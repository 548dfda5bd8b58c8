"""Audit search, newest first. Pages are cut by position, so new events never shift them."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from django import forms
from django.core.exceptions import ValidationError

from audit_ingest import store
from audit_ingest.models import DECISIONS, KINDS, STATUSES, Event, Flag
from audit_ingest.store import Filters
from controlplane.orgs.access import Actor, Scope
from controlplane.tenancy import tenant

__all__ = ["Filters", "Page", "SearchForm", "all_events", "get_event", "search_events"]

DEFAULT_LIMIT = 50
MAX_LIMIT = 1000


@dataclass(frozen=True)
class Page:
    events: list[Event]
    next_cursor: str | None


class _TimeField(forms.DateTimeField):
    def to_python(self, value: Any) -> datetime | None:
        try:
            moment: datetime | None = super().to_python(value)
            return moment.astimezone(UTC) if moment else None
        except OverflowError as error:
            raise ValidationError("This time is out of range.") from error


class SearchForm(forms.Form):
    """Reads the filters from a query string, for the page and the API alike."""

    since = _TimeField(required=False, help_text="From this time on (ISO 8601).")
    until = _TimeField(required=False, help_text="Before this time (ISO 8601).")
    device = forms.CharField(required=False, max_length=255, help_text="A device's id or name.")
    user = forms.CharField(required=False, max_length=255)
    agent = forms.CharField(required=False, max_length=64)
    tool = forms.CharField(required=False, max_length=511, help_text="`Bash`, or `Bash:git`.")
    decision = forms.ChoiceField(required=False, choices=[(name, name) for name in DECISIONS])
    status = forms.ChoiceField(
        required=False,
        choices=[(name, name) for name in STATUSES],
        help_text="What became of the call.",
    )
    rule = forms.CharField(required=False, max_length=255, help_text="The event's `policy_id`.")
    detector = forms.CharField(
        required=False, max_length=255, help_text="A finding's `rule_id`, or `*` for any finding."
    )
    kind = forms.ChoiceField(
        required=False,
        choices=[(name, name) for name in (store.ANY_CALL, *KINDS)],
        help_text="`call` is a tool call or a prompt. By default, everything but `result`.",
    )
    flag = forms.ChoiceField(required=False, choices=Flag.choices)
    monitored = forms.ChoiceField(
        required=False,
        choices=[(name, name) for name in (store.ANY_HELD, *DECISIONS[1:])],
        help_text="The decision that monitor mode or a pause held back.",
    )
    exception = forms.UUIDField(required=False, help_text="An exception that the call used.")
    q = forms.CharField(required=False, max_length=2000, help_text="Text in the subject.")

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error("until", "The end of the range is before its start.")

    def filters(self) -> Filters:
        """Call after `is_valid()`."""
        return Filters(**{name: self.cleaned_data[name] for name in SearchForm.base_fields})


def search_events(
    *, actor: Actor, filters: Filters, cursor: str = "", limit: int = DEFAULT_LIMIT
) -> Page:
    actor.require(Scope.AUDIT_READ)
    if not 1 <= limit <= MAX_LIMIT:
        raise ValidationError(f"The limit must be between 1 and {MAX_LIMIT}.")
    events = store.newest(filters, before=_decode(cursor) if cursor else None, limit=limit + 1)
    return Page(events[:limit], _encode(events[limit - 1]) if len(events) > limit else None)


def all_events(*, actor: Actor, filters: Filters) -> Iterator[Event]:
    """Every match, in flat memory. A streamed response outlives its view's tenant context, so
    each page enters its own."""
    cursor: str | None = ""
    while cursor is not None:
        with tenant(actor.org):
            page = search_events(actor=actor, filters=filters, cursor=cursor, limit=MAX_LIMIT)
        yield from page.events
        cursor = page.next_cursor


def get_event(*, actor: Actor, event_id: UUID) -> Event:
    """Raises Event.DoesNotExist."""
    actor.require(Scope.AUDIT_READ)
    return store.get(event_id)


def _encode(event: Event) -> str:
    position = f"{event.ts.isoformat()} {event.id.hex}"
    return base64.urlsafe_b64encode(position.encode()).decode().rstrip("=")


def _decode(cursor: str) -> tuple[datetime, UUID]:
    try:
        ts, event_id = base64.urlsafe_b64decode(cursor + "==").decode().split(" ")
        return datetime.fromisoformat(ts).astimezone(UTC), UUID(event_id)
    except (ValueError, OverflowError) as error:
        raise ValidationError("This cursor is not valid. Start from the first page.") from error
