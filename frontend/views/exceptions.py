from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path

from agent_client.engine.verdict import DEFAULT_RULE
from audit_ingest import exception_events
from audit_ingest.models import Event
from audit_ingest.search import get_event
from controlplane.exceptions import clients, grants, inbox, ownership
from controlplane.exceptions.models import ExceptionRequest, in_state
from controlplane.orgs.access import Actor, Scope
from frontend.access import is_live_update, org_view
from frontend.exception_forms import ApprovalForm, EventExceptionForm
from frontend.pages import (
    paginate,
    posted,
    refusals_as_messages,
    refusals_on,
    render_page,
    status_of,
)

_GRANTED = "Exception granted. A device with an agent at work has it within seconds."


@org_view(get=Scope.AUDIT_READ)
def index(request: HttpRequest, actor: Actor) -> HttpResponse:
    page = paginate(request, inbox.list_requests(actor=actor, state="pending"))
    template = "exceptions/waiting.html" if is_live_update(request) else "exceptions/inbox.html"
    return render_page(request, actor, template, {"page": page})


@org_view(get=Scope.AUDIT_READ)
def active(request: HttpRequest, actor: Actor) -> HttpResponse:
    page = paginate(request, grants.list_grants(actor=actor, active=True))
    return render_page(request, actor, "exceptions/active.html", {"page": page})


@org_view(get=Scope.AUDIT_READ)
def history(request: HttpRequest, actor: Actor) -> HttpResponse:
    page = paginate(request, inbox.list_requests(actor=actor).exclude(in_state("pending")))
    return render_page(request, actor, "exceptions/history.html", {"page": page})


@org_view(get=Scope.AUDIT_READ)
def detail(request: HttpRequest, actor: Actor, request_id: UUID) -> HttpResponse:
    filed = _get_request(actor, request_id)
    return _render_request(request, actor, filed, ApprovalForm(None, request=filed))


@org_view(post=Scope.POLICIES_WRITE)
def approve(request: HttpRequest, actor: Actor, request_id: UUID) -> HttpResponse:
    filed = _get_request(actor, request_id)
    form = ApprovalForm(request.POST, request=filed)
    if form.is_valid():
        with refusals_on(form):
            scope, note = form.cleaned_data["scope"], form.cleaned_data["note"]
            inbox.approve_request(
                actor=actor, request=filed, scope=scope, expires_at=form.expires_at, note=note
            )
            messages.success(request, _GRANTED)
            return redirect("exception-request", actor.org.slug, request_id)
    return _render_request(request, actor, _get_request(actor, request_id), form)


@org_view(post=Scope.POLICIES_WRITE)
def decline(request: HttpRequest, actor: Actor, request_id: UUID) -> HttpResponse:
    filed = _get_request(actor, request_id)
    with refusals_as_messages(request):
        note = request.POST.get("note", "").replace("\r\n", "\n")
        inbox.decline_request(actor=actor, request=filed, note=note)
        messages.success(request, "Request declined.")
    return redirect("exception-request", actor.org.slug, request_id)


@org_view(post=Scope.POLICIES_WRITE)
def revoke(request: HttpRequest, actor: Actor, exception_id: UUID) -> HttpResponse:
    grant = get_object_or_404(grants.list_grants(actor=actor), id=exception_id)
    grants.revoke_grant(actor=actor, grant=grant)
    if grant.status == "revoked":
        messages.success(request, "Exception revoked. It ends when each device next checks in.")
    else:
        messages.warning(request, f"There was nothing to revoke: the exception is {grant.status}.")
    return redirect("exception-request", actor.org.slug, grant.request_id)


@org_view(get=Scope.POLICIES_WRITE, post=Scope.POLICIES_WRITE)
def from_event(request: HttpRequest, actor: Actor, event_id: UUID) -> HttpResponse:
    try:
        event = get_event(actor=actor, event_id=event_id)
        wanted = exception_events.request_for(event)
    except Event.DoesNotExist:
        raise Http404 from None
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
        return redirect("event", actor.org.slug, event_id)
    form = EventExceptionForm(posted(request), request=wanted)
    if form.is_valid():
        with refusals_on(form):
            filed = exception_events.except_event(
                actor=actor,
                event=event,
                reason=form.cleaned_data["reason"],
                scope=form.cleaned_data["scope"],
                expires_at=form.expires_at,
                ask_another="ask_another" in request.POST,
            )
            waits = "The request is in the inbox, for another admin to approve."
            messages.success(request, waits if filed.state == "pending" else _GRANTED)
            return redirect("exception-request", actor.org.slug, filed.id)
    has_peers, group = not ownership.is_only_admin(actor), wanted.device.group
    context = _about(wanted) | {
        "form": form,
        "event": event,
        "has_peers": has_peers,
        "why_own": has_peers and ownership.why_own(actor, wanted),
        "is_own_group": has_peers and group and ownership.has_device_in(actor, group),
    }
    return render_page(request, actor, "exceptions/new.html", context, status_of(form))


def _get_request(actor: Actor, request_id: UUID) -> ExceptionRequest:
    return get_object_or_404(inbox.list_requests(actor=actor), id=request_id)


def _render_request(
    request: HttpRequest, actor: Actor, filed: ExceptionRequest, form: ApprovalForm
) -> HttpResponse:
    context = _about(filed) | {
        "form": form,
        "grant": filed.exception,
        "event": exception_events.event_of(filed),
        "refusal": inbox.why_not_theirs_to_approve(actor, filed),
    }
    return render_page(request, actor, "exceptions/request.html", context, status_of(form))


def _about(filed: ExceptionRequest) -> dict[str, Any]:
    group = filed.device.group
    return {
        "filed": filed,
        "is_default": filed.rule == DEFAULT_RULE,
        "is_too_old": clients.is_too_old(filed.device.client_version),
        "too_old_in_group": clients.count_too_old(group) if group else 0,
        "first_version": clients.FIRST_VERSION,
    }


urlpatterns = [
    path("", index, name="exceptions"),
    path("active/", active, name="exceptions-active"),
    path("history/", history, name="exceptions-history"),
    path("requests/<uuid:request_id>/", detail, name="exception-request"),
    path("requests/<uuid:request_id>/approve/", approve, name="exception-approve"),
    path("requests/<uuid:request_id>/decline/", decline, name="exception-decline"),
    path("<uuid:exception_id>/revoke/", revoke, name="exception-revoke"),
    path("from-event/<uuid:event_id>/", from_event, name="exception-from-event"),
]
