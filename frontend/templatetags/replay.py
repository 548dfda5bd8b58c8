"""The replay panel of the review page."""

from typing import Any

from django import template

from controlplane.policies.models import Policy

register = template.Library()


@register.inclusion_tag("frontend/replay/panel.html", takes_context=True)
def replay_panel(context: template.Context, policy: Policy, source: str) -> dict[str, Any]:
    return {"policy": policy, "source": source}
