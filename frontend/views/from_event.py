"""From an event to a rule or a test, with the change shown before it is saved."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from audit_ingest.from_event import drafting
from audit_ingest.models import Event
from audit_ingest.search import get_event
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.drafts import DraftConflict
from controlplane.policies.versions import list_policies
from frontend import diffs
from frontend.access import is_live_update, org_view
from frontend.from_event_forms import EventRuleForm, EventTestForm, FromEventForm
from frontend.pages import posted, render_page


@org_view(get=Scope.POLICIES_WRITE, post=Scope.POLICIES_WRITE)
def rule(request: HttpRequest, actor: Actor, event_id: UUID) -> HttpResponse:
    return _page(request, actor, event_id, drafting.RULE, EventRuleForm)


@org_view(get=Scope.POLICIES_WRITE, post=Scope.POLICIES_WRITE)
def test(request: HttpRequest, actor: Actor, event_id: UUID) -> HttpResponse:
    return _page(request, actor, event_id, drafting.TEST, EventTestForm)


def _page(
    request: HttpRequest, actor: Actor, event_id: UUID, kind: str, shape: type[FromEventForm]
) -> HttpResponse:
    try:
        event = get_event(actor=actor, event_id=event_id)
        call = drafting.read_call(actor=actor, event=event)
    except Event.DoesNotExist:
        raise Http404 from None
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
        return redirect("event", actor.org.slug, event_id)
    form = shape(posted(request), call=call, policies=list_policies(actor=actor))
    context: dict[str, Any] = {"event": event, "kind": kind, "form": form}
    saves = form.is_bound and not is_live_update(request) and "preview" not in request.POST
    status = 400 if saves else 200
    if not form.errors:
        arguments = {"actor": actor, "event": event, "kind": kind, **form.arguments()}
        try:
            if saves:
                try:
                    revision = _revision_shown(request, arguments["policy"].slug)
                    return _added(request, actor, drafting.add(revision=revision, **arguments))
                except DraftConflict as conflict:
                    status, context["conflict"] = 409, str(conflict)
            addition = drafting.preview(**arguments)
            context |= {"addition": addition, "hunks": diffs.parse(addition.diff)}
        except ValidationError as refusal:
            context["refusals"] = refusal.messages
    template = "preview.html" if is_live_update(request) else "new.html"
    return render_page(request, actor, f"from_event/{template}", context, status)


def _revision_shown(request: HttpRequest, slug: str) -> int | None:
    """None if the page had no preview of this policy, and so nothing that could be out of date."""
    shown, _, revision = request.POST.get("shown", "").partition(" ")
    return int(revision) if shown == slug and revision.isdecimal() and len(revision) < 10 else None


def _added(request: HttpRequest, actor: Actor, addition: drafting.Addition) -> HttpResponse:
    messages.success(request, f"{addition.summary} It takes effect when you publish.")
    for caution in addition.cautions:
        messages.warning(request, caution)
    return redirect(reverse("policy", args=[actor.org.slug, addition.policy.slug]))


urlpatterns = [
    path("rule/", rule, name="rule-from-event"),
    path("test/", test, name="test-from-event"),
]
