from datetime import timedelta

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from audit_ingest.rollups import totals
from audit_ingest.search import Filters, search_events
from audit_ingest.store import ANY_CALL
from bundles.adoption import list_devices
from bundles.approvals import list_proposals
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.versions import list_policies
from frontend.access import is_live_update, org_view
from frontend.pages import render_page
from frontend.views.devices import DEVICE_FILTERS

RECENT_DENIALS = 8
COUNTED = ("gap", "silent", "behind", "attention")


@org_view(get=Scope.AUDIT_READ)
def overview(request: HttpRequest, actor: Actor) -> HttpResponse:
    # Rollups count whole hours. Links use the same start, so they find what was counted.
    since = (timezone.now() - timedelta(hours=24)).replace(minute=0, second=0, microsecond=0)
    decisions = {
        row["decision"]: row["total"] for row in totals(actor=actor, since=since, by=["decision"])
    }
    fleet = list_devices(actor=actor).aggregate(
        enrolled=Count("id", filter=Q(revoked_at=None)),
        **{name: Count("id", filter=DEVICE_FILTERS[name]) for name in COUNTED},
    )
    denied_calls = Filters(decision="deny", kind=ANY_CALL)
    denials = search_events(actor=actor, filters=denied_calls, limit=RECENT_DENIALS)
    context = {
        # Version 1 is the starter policy, which nobody here wrote.
        "has_published": list_policies(actor=actor).filter(versions__number=2).exists(),
        "fleet": fleet,
        "proposals": list_proposals(actor=actor).filter(state="pending"),
        "halted": list_policies(actor=actor).filter(candidate_percent=0).exclude(candidate=None),
        "since": since.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "calls": sum(decisions.values()),
        "denied": decisions.get("deny", 0),
        "events": denials.events,
    }
    template = "overview/live.html" if is_live_update(request) else "overview/page.html"
    return render_page(request, actor, template, context)
