"""What other pages show of exceptions."""

from collections.abc import Iterable
from contextlib import suppress
from uuid import UUID

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from audit_ingest import exception_events
from audit_ingest.models import Event
from controlplane.exceptions.grants import list_grants
from controlplane.exceptions.inbox import list_requests
from controlplane.exceptions.models import ExceptionRequest, Grant
from controlplane.fleet.models import Device
from controlplane.orgs.access import Actor

register = template.Library()
register.filter("can_be_excepted", exception_events.can_be_excepted)

_TONES = {"pending": "warn", "active": "good", "declined": "bad"}


@register.filter
def standing_badge(request: ExceptionRequest) -> SafeString:
    word = request.exception.status if request.exception else request.state
    return format_html('<span class="badge {}">{}</span>', _TONES.get(word, "plain"), word)


@register.simple_tag(takes_context=True)
def exceptions_held_by(context: template.Context, device: Device) -> Iterable[Grant]:
    return list_grants(actor=_actor(context), held_by=device)


@register.simple_tag(takes_context=True)
def requests_waiting_from(context: template.Context, device: Device) -> int:
    return list_requests(actor=_actor(context), state="pending", device=device).count()


@register.simple_tag(takes_context=True)
def exceptions_used_by(context: template.Context, event: Event) -> Iterable[Grant]:
    ids = []
    for name in event.exceptions:
        with suppress(ValueError):
            ids.append(UUID(name))
    return list_grants(actor=_actor(context)).filter(id__in=ids) if ids else ()


def _actor(context: template.Context) -> Actor:
    return Actor.for_member(context["membership"])
