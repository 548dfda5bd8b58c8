"""Small pieces of the visual system."""

from datetime import UTC, datetime
from functools import lru_cache

from django import template
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from frontend.templatetags.untrusted import visible

register = template.Library()

_TONES = {
    "allow": "good",
    "warn": "warn",
    "ask": "info",
    "deny": "bad",
    "log": "plain",
    "block": "bad",
    "mask": "info",
    "active": "good",
    "quarantined": "bad",
    "working": "good",
    "silent": "warn",
    "paused": "warn",
    "passed": "good",
    "failed": "bad",
    "success": "good",
    "warning": "warn",
    "error": "bad",
    "looser": "bad",
    "mixed": "warn",
    "stricter": "good",
    "monitor": "warn",
    "running": "info",
    "halted": "bad",
    "promoted": "good",
    "pending": "warn",
    "approved": "good",
    "rejected": "bad",
    "group": "info",
}
_TONE_ICONS = {"good": "circle-check", "warn": "triangle-alert", "bad": "circle-alert"}


@register.simple_tag
@lru_cache
def icon(name: str) -> SafeString:
    sprite = static("frontend/icons.svg")
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name
    )


@register.filter
def tone(word: str) -> str:
    """The colour of a decision, a status or a severity."""
    return _TONES.get(word, "plain")


@register.filter
def badge(word: str) -> SafeString:
    return format_html('<span class="badge {}">{}</span>', tone(word), visible(word or "none"))


@register.simple_tag(takes_context=True)
def tab(
    context: template.RequestContext, label: str, route: str, *args: object, and_below: bool = False
) -> SafeString:
    url = reverse(route, args=[context["org"].slug, *args])
    is_here = url == context.request.path or (and_below and context.request.path.startswith(url))
    current = "page" if is_here else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, label)


@register.simple_block_tag
def notice(content: SafeString, tone: str) -> SafeString:
    return format_html(
        '<div class="notice {}" role="{}">{}<div>{}</div></div>',
        tone,
        "alert" if tone == "bad" else "status",
        icon(_TONE_ICONS.get(tone, "info")),
        content,
    )


@register.simple_block_tag
def empty_state(content: SafeString, icon_name: str, title: str) -> SafeString:
    return format_html('<div class="empty">{}<h2>{}</h2>{}</div>', icon(icon_name), title, content)


@register.simple_block_tag(takes_context=True)
def switches(context: template.RequestContext, content: SafeString) -> SafeString:
    """A form whose buttons each save one change to the draft, for those who may edit it."""
    if not context["editable"]:
        return format_html('<div class="stack" id="switches">{}</div>', content)
    fields = render_to_string(
        "frontend/policies/revision.html", {"policy": context["policy"]}, context.request
    )
    return format_html(
        '<form class="stack" id="switches" method="post">{}{}</form>', fields, content
    )


@register.filter
def when(moment: datetime | None, style: str = "short") -> str:
    """In UTC, until the browser rewrites it in its zone: short, exact, clock or relative."""
    if not moment:
        return "Never"
    moment = moment.astimezone(UTC)
    return format_html(
        '<time datetime="{}" data-style="{}">{} UTC</time>',
        moment.isoformat(timespec="seconds"),
        style,
        moment.strftime("%H:%M" if style == "clock" else "%Y-%m-%d %H:%M:%S"),
    )
