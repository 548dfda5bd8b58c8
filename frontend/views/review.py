"""The one screen before publishing: for the draft, or for a proposal that awaits approval."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from agent_client.engine.policy import PolicyError
from bundles import approvals
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.models import Policy, PolicyVersion, Proposal
from controlplane.policies.review import FailedTests, review
from frontend import diffs
from frontend.access import org_view
from frontend.pages import posted, refusals_as_messages, refusals_on, render_page, status_of
from frontend.policy_forms.publishing import PublishForm
from frontend.views.policies import get_policy

# The most worrying first.
DIRECTIONS = ("looser", "mixed", "stricter", "neutral")
CHANGES_SHOWN = 200


@org_view(get=Scope.POLICIES_READ, post=Scope.POLICIES_WRITE)
def draft(request: HttpRequest, actor: Actor, slug: str) -> HttpResponse:
    policy = get_policy(actor, slug)
    form = PublishForm(posted(request), initial={"note": request.GET.get("note", "")})
    if form.is_valid():
        with refusals_on(form):
            try:
                # With the revision, what is published is the text that this page showed.
                terms = form.terms()
                made = approvals.submit(
                    actor=actor, policy=policy, source=policy.draft.source, **terms
                )
                return _after_submitting(request, actor, policy, made)
            except PolicyError:
                form.add_error(None, "Not published, because of the failures on this page.")
    context = {"form": form, "pending": policy.proposals.filter(state="pending").first()}
    return _render(request, actor, policy, policy.draft.source, context, status_of(form))


@org_view(get=Scope.POLICIES_READ, post=Scope.POLICIES_WRITE)
def proposal(request: HttpRequest, actor: Actor, slug: str, proposal_id: UUID) -> HttpResponse:
    policy = get_policy(actor, slug)
    found = get_object_or_404(approvals.list_proposals(actor=actor), policy=policy, id=proposal_id)
    if request.method == "POST":
        with refusals_as_messages(request):
            comment = request.POST.get("comment", "")
            if request.POST.get("action") != "approve":
                approvals.reject(actor=actor, proposal=found, comment=comment)
                return redirect(request.path)
            try:
                version = approvals.approve(actor=actor, proposal=found, comment=comment)
                return _after_submitting(request, actor, policy, version)
            except FailedTests:
                messages.error(request, "Not published, because a test fails.")
        return redirect(request.path)
    context = {"proposal": found, "is_own": approvals.is_own(actor, found)}
    return _render(request, actor, policy, found.source, context, base=found.base)


def _after_submitting(
    request: HttpRequest, actor: Actor, policy: Policy, made: PolicyVersion | Proposal
) -> HttpResponse:
    if isinstance(made, Proposal):
        messages.success(request, "Proposed. Devices get it once another admin approves.")
        return redirect("policy-proposal", actor.org.slug, policy.slug, made.id)
    messages.success(request, f"Published version {made.number}.")
    return redirect("policy-rollouts", actor.org.slug, policy.slug)


def _render(
    request: HttpRequest,
    actor: Actor,
    policy: Policy,
    source: str,
    context: dict[str, Any],
    status: int = 200,
    base: PolicyVersion | None = None,
) -> HttpResponse:
    context |= {"policy": policy, "source": source}
    try:
        found = review(actor=actor, policy=policy, source=source, base=base)
    except PolicyError as error:
        context["problems"] = error.problems
    else:
        changes = sorted(found.changes, key=lambda change: DIRECTIONS.index(change.direction))
        directions = [change.direction for change in changes]
        context |= {
            "review": found,
            "hunks": diffs.parse(found.diff),
            "changes": changes[:CHANGES_SHOWN],
            "more_changes": len(changes[CHANGES_SHOWN:]),
            "tally": [(name, directions.count(name)) for name in DIRECTIONS if name in directions],
        }
    return render_page(request, actor, "policies/review.html", context, status)
