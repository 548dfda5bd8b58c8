"""Editing a policy. Whatever is refused, the page comes back with what was typed."""

from itertools import islice
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode

from agent_client.engine.policy import PolicyError, load_policy
from bundles.publishing import publish_policy
from controlplane.orgs.access import Actor, Scope
from controlplane.policies import layers
from controlplane.policies.drafts import DraftConflict, clean_source, save_draft
from controlplane.policies.models import Draft, Policy
from controlplane.policies.review import FailedTests
from controlplane.policies.trials import failure_of, run_policy_tests
from frontend import diffs
from frontend.access import org_view
from frontend.forms import EditorForm
from frontend.marks import Marks, error_marks, marks_of, marks_response
from frontend.pages import refusals_on, render_page
from frontend.views.policies import get_policy

MARKED_FAILURES = 200


@org_view(get=Scope.POLICIES_READ, post=Scope.POLICIES_WRITE)
def edit(request: HttpRequest, actor: Actor, slug: str) -> HttpResponse:
    policy = get_policy(actor, slug)
    if request.method == "POST":
        return _submit(request, actor, policy)
    if not actor.can(Scope.POLICIES_WRITE):
        context = {
            "policy": policy,
            "listing": diffs.listing(policy.published.source),
            "changes": diffs.between(policy.latest.source, policy.draft.source),
        }
        return render_page(request, actor, "policies/read.html", context)
    return _editor(request, actor, policy, source=policy.draft.source, **_start_from(policy.draft))


@org_view(post=Scope.POLICIES_WRITE)
def check(request: HttpRequest, actor: Actor, slug: str) -> HttpResponse:
    return marks_response(_marks(get_policy(actor, slug), request.POST.get("source", "")))


def _submit(request: HttpRequest, actor: Actor, policy: Policy) -> HttpResponse:
    form = EditorForm(request.POST)
    typed = {name: request.POST.get(name, "").replace("\r\n", "\n") for name in form.fields}
    if form.is_valid():
        with refusals_on(form):
            try:
                said = _save_or_publish(request, actor, policy, form)
                if request.POST.get("action") == "review":
                    url = reverse("policy-review", args=[actor.org.slug, policy.slug])
                    note = form.cleaned_data["note"]
                    return redirect(f"{url}?{urlencode({'note': note})}" if note else url)
                messages.success(request, said)
                return redirect("policy", actor.org.slug, policy.slug)
            except FailedTests:
                form.add_error(None, "Not published, because a test fails. It is marked below.")
            except PolicyError:
                form.add_error(None, "Not published: mend the errors below, or save it as a draft.")
            except DraftConflict as conflict:
                return _conflict(request, actor, policy, typed, theirs=conflict.draft)
    return _editor(request, actor, policy, status=400, form=form, unsaved=True, **typed)


def _save_or_publish(request: HttpRequest, actor: Actor, policy: Policy, form: EditorForm) -> str:
    source, revision, note = (form.cleaned_data[name] for name in ("source", "revision", "note"))
    if request.POST.get("action") != "publish":
        save_draft(actor=actor, policy=policy, source=source, revision=revision)
        return "Draft saved. Devices get it when you publish."
    before, was_staged = policy.latest.number, policy.candidate is not None
    version = publish_policy(
        actor=actor, policy=policy, source=source, note=note, revision=revision
    )
    if version.number == before and not was_staged:
        return f"Nothing to publish: this is the text of version {before}."
    return f"Published version {version.number}. Devices pick it up when they next check in."


def _conflict(
    request: HttpRequest, actor: Actor, policy: Policy, typed: dict[str, str], *, theirs: Draft
) -> HttpResponse:
    conflict = {
        "draft": theirs,
        "their_changes": diffs.between(typed["base"], theirs.source),
        "your_changes": diffs.between(typed["base"], typed["source"]),
    }
    # Having seen their work, the admin may now choose to replace it.
    state = typed | _start_from(theirs)
    return _editor(request, actor, policy, status=409, conflict=conflict, unsaved=True, **state)


def _start_from(draft: Draft) -> dict[str, Any]:
    return {"base": draft.source, "revision": draft.revision}


def _editor(
    request: HttpRequest,
    actor: Actor,
    policy: Policy,
    *,
    source: str,
    status: int = 200,
    **state: Any,
) -> HttpResponse:
    context = {
        "policy": policy,
        "source": source,
        "marks": _marks(policy, source),
        "changes": diffs.between(policy.latest.source, policy.draft.source),
    }
    return render_page(request, actor, "policies/edit.html", context | state, status)


def _marks(policy: Policy, source: str) -> Marks:
    try:
        loaded = load_policy(clean_source(source))
    except (PolicyError, ValidationError) as error:
        return error_marks(error)
    outcomes = run_policy_tests(loaded, below=layers.below(policy))
    failures = (failure_of(outcome) for outcome in outcomes if not outcome.passed)
    return marks_of(
        [*layers.warnings_of(policy, loaded), *islice(failures, MARKED_FAILURES)], "warning"
    )
