"""The replay panel of the review page."""

from typing import Any

from django import template

from audit_ingest.replay import replays, wording
from controlplane.orgs.access import Actor
from controlplane.policies.models import Policy

register = template.Library()
register.filter("summary", wording.summary)
register.filter("calls_by", wording.calls_by)
register.filter("cause", lambda gap: wording.CAUSES[gap])

_PERIODS = (1, 7, 30, replays.MOST_DAYS)


@register.inclusion_tag("frontend/replay/panel.html", takes_context=True)
def replay_panel(context: template.Context, policy: Policy, source: str) -> dict[str, Any]:
    actor = Actor.for_member(context["membership"])
    replay = replays.latest_replay(actor=actor, policy=policy, source=source)
    days = replay.days if replay else replays.DEFAULT_DAYS
    return {
        "org": actor.org,
        "policy": policy,
        "digest": replays.digest_of(source),
        "replay": replay,
        "days": days,
        "periods": sorted({*_PERIODS, days}),
    }
