"""A policy's latest rollout, live, and those before it."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from audit_ingest.rollout_health import health_of, set_stage
from bundles import rollouts
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.models import Rollout
from frontend.access import is_live_update, org_view
from frontend.pages import paginate, refusals_as_messages, render_page
from frontend.policy_forms.publishing import PercentForm
from frontend.views.policies import get_policy


@org_view(get=Scope.POLICIES_READ)
def index(request: HttpRequest, actor: Actor, slug: str) -> HttpResponse:
    policy = get_policy(actor, slug)
    every = rollouts.list_rollouts(actor=actor, policy=policy)
    context: dict[str, Any] = {"policy": policy}
    if latest := every.first():
        context |= {
            "rollout": latest,
            "health": health_of(actor=actor, rollout=latest),
            "can_roll_back": not rollouts.why_not_roll_back(latest),
        }
    if is_live_update(request):
        return render_page(request, actor, "policies/rollout.html", context)
    context["page"] = paginate(request, every)
    return render_page(request, actor, "policies/rollouts.html", context)


@org_view(post=Scope.POLICIES_WRITE)
def steer(request: HttpRequest, actor: Actor, slug: str, rollout_id: UUID) -> HttpResponse:
    every = rollouts.list_rollouts(actor=actor, policy=get_policy(actor, slug))
    rollout = get_object_or_404(every, id=rollout_id)
    with refusals_as_messages(request):
        messages.success(request, _steer(request, actor, rollout))
    return redirect("policy-rollouts", actor.org.slug, slug)


def _steer(request: HttpRequest, actor: Actor, rollout: Rollout) -> str:
    if "roll_back" in request.POST:
        rollouts.roll_back(actor=actor, rollout=rollout)
        return f"Rolled back. Every device returns to version {rollout.previous.number}."
    form = PercentForm(request.POST)
    if not form.is_valid():
        raise ValidationError("Give a whole percentage from 1 to 100.")
    percent = form.cleaned_data["percent"]
    set_stage(actor=actor, rollout=rollout, percent=percent)
    who = "every device" if percent == 100 else f"{percent}% of devices"
    return f"Version {rollout.version.number} now goes to {who}."
