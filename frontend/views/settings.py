"""Members, invitations, API tokens and the admin log."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from audit_ingest.retention import set_retention
from bundles.approvals import require_approval
from controlplane.orgs import admin_log, invitations, members, tokens
from controlplane.orgs.access import Actor, Scope
from controlplane.orgs.models import AdminLogEntry
from frontend import diffs
from frontend.access import org_view
from frontend.forms import (
    InvitationForm,
    OrganisationForm,
    RetentionForm,
    TokenForm,
    grantable_roles,
)
from frontend.pages import (
    paginate,
    posted,
    refusals_as_messages,
    refusals_on,
    render_page,
    server_url,
    status_of,
)


@org_view(get=Scope.MEMBERS_READ, post=Scope.MEMBERS_WRITE)
def member_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = InvitationForm(posted(request), actor=actor)
    context: dict[str, Any] = {}
    if form.is_valid():
        with refusals_on(form):
            context["invited"], token = invitations.invite(actor=actor, **form.cleaned_data)
            context["link"] = server_url(request) + reverse("invitation", args=[token])
            form = InvitationForm(actor=actor)
    context |= {
        "form": form,
        "page": paginate(request, members.list_members(actor=actor)),
        "invitations": invitations.list_invitations(actor=actor),
        "roles": dict(grantable_roles(actor)) if actor.can(Scope.MEMBERS_WRITE) else {},
    }
    return render_page(request, actor, "settings/members.html", context, status_of(form))


@org_view(post=Scope.MEMBERS_WRITE)
def change_role(request: HttpRequest, actor: Actor, member_id: UUID) -> HttpResponse:
    member = get_object_or_404(members.list_members(actor=actor), id=member_id)
    with refusals_as_messages(request):
        role = request.POST.get("role", "")
        members.change_role(actor=actor, membership=member, role=role)
        messages.success(request, f"{member} now has the {role} role.")
    return redirect("settings", actor.org.slug)


@org_view(post=Scope.MEMBERS_WRITE)
def remove_member(request: HttpRequest, actor: Actor, member_id: UUID) -> HttpResponse:
    member = get_object_or_404(members.list_members(actor=actor), id=member_id)
    with refusals_as_messages(request):
        members.remove_member(actor=actor, membership=member)
        messages.success(request, f"{member} is no longer a member of {actor.org.name}.")
        if member == actor.membership:
            return redirect("home")
    return redirect("settings", actor.org.slug)


@org_view(post=Scope.MEMBERS_WRITE)
def revoke_invitation(request: HttpRequest, actor: Actor, invitation_id: UUID) -> HttpResponse:
    invitation = get_object_or_404(invitations.list_invitations(actor=actor), id=invitation_id)
    invitations.revoke_invitation(actor=actor, invitation=invitation)
    messages.success(request, f"The link for {invitation} no longer works.")
    return redirect("settings", actor.org.slug)


@org_view(get=Scope.MEMBERS_WRITE, post=Scope.MEMBERS_WRITE)
def organisation(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = OrganisationForm(posted(request), initial={"name": actor.org.name})
    if form.is_valid():
        with refusals_on(form):
            members.rename_organisation(actor=actor, name=form.cleaned_data["name"])
            messages.success(request, "Organisation renamed.")
            return redirect("org-settings", actor.org.slug)
    kept = RetentionForm(initial={"days": actor.org.retention_days})
    context = {"form": form, "retention_form": kept}
    return render_page(request, actor, "settings/organisation.html", context, status_of(form))


@org_view(post=Scope.MEMBERS_WRITE)
def retention(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = RetentionForm(request.POST)
    with refusals_as_messages(request):
        if not form.is_valid():
            raise ValidationError("Give a whole number of days, or leave it empty.")
        set_retention(actor=actor, days=form.cleaned_data["days"])
        messages.success(request, "Retention saved.")
    return redirect("org-settings", actor.org.slug)


@org_view(post=Scope.MEMBERS_WRITE)
def approval(request: HttpRequest, actor: Actor) -> HttpResponse:
    with refusals_as_messages(request):
        required = request.POST.get("required") == "yes"
        require_approval(actor=actor, required=required)
        messages.success(request, f"A second approver is {'now' if required else 'not'} required.")
    return redirect("org-settings", actor.org.slug)


@org_view(get=Scope.TOKENS_WRITE, post=Scope.TOKENS_WRITE)
def token_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = TokenForm(posted(request))
    context: dict[str, Any] = {}
    if form.is_valid():
        with refusals_on(form):
            _, context["secret"] = tokens.create_token(actor=actor, **form.cleaned_data)
            form = TokenForm()
    context |= {
        "form": form,
        "page": paginate(request, tokens.list_tokens(actor=actor)),
        "roles": dict(grantable_roles(actor)),
        "server": server_url(request),
    }
    return render_page(request, actor, "settings/tokens.html", context, status_of(form))


@org_view(post=Scope.TOKENS_WRITE)
def revoke_token(request: HttpRequest, actor: Actor, token_id: UUID) -> HttpResponse:
    token = get_object_or_404(tokens.list_tokens(actor=actor), id=token_id)
    tokens.revoke_token(actor=actor, token=token)
    messages.success(request, f"Revoked {token.name}.")
    return redirect("tokens", actor.org.slug)


@org_view(get=Scope.AUDIT_READ)
def log(request: HttpRequest, actor: Actor) -> HttpResponse:
    page = paginate(request, admin_log.list_entries(actor=actor))
    context = {"page": page, "rows": [_log_row(entry) for entry in page]}
    return render_page(request, actor, "settings/log.html", context)


def _log_row(entry: AdminLogEntry) -> dict[str, Any]:
    after = dict(entry.after or {})
    changes = diffs.parse(after.pop("diff", ""))
    return {
        "entry": entry,
        "before": _pairs(entry.before),
        "after": _pairs(after),
        "changes": changes,
    }


def _pairs(values: dict[str, Any] | None) -> list[tuple[str, object]]:
    return [(name, _readable(name, value)) for name, value in (values or {}).items()]


def _readable(name: str, value: object) -> object:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    if name.endswith("_at") and isinstance(value, str):
        return datetime.fromisoformat(value)
    return value
