"""Tries a call against a draft. It is always posted, so it is in no URL, and it is not kept."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse

from agent_client.engine.packs import catalog
from controlplane.orgs.access import Actor, Scope
from controlplane.policies import layers
from controlplane.policies.draft_edits import read_source
from controlplane.policies.trials import run_policy_tests, try_call
from frontend.access import is_live_update, org_view
from frontend.draft_page import DraftPage
from frontend.pages import posted
from frontend.policy_forms.playground import PlaygroundForm


@org_view(get=Scope.POLICIES_READ, post=Scope.POLICIES_READ)
def index(request: HttpRequest, actor: Actor, slug: str) -> HttpResponse:
    page, form = DraftPage(request, actor, slug), PlaygroundForm(posted(request))
    call = form.call() if form.is_valid() else None
    result = _result(page, call) if call else {}
    if is_live_update(request):
        return page.render("playground/result.html", form=form, **result)
    tests = run_policy_tests(page.loaded, below=layers.below(page.policy))
    passed = sum(outcome.passed for outcome in tests)
    return page.render("playground/index.html", form=form, tests=tests, passed=passed, **result)


def _result(page: DraftPage, call: dict[str, Any]) -> dict[str, Any]:
    below = layers.below(page.policy)
    trial = try_call(page.loaded, below=below, **call)
    explanation = trial.explanation
    verdicts = [
        (verdict, catalog.find_rule(verdict.rule_id, page.loaded.packs.custom))
        for layer in explanation.layers
        for verdict in layer.verdicts
    ]
    result = {"trial": trial, "decision": explanation.decision, "verdicts": verdicts}
    if trial.rewritten is not None:
        result["masked"] = json.dumps(trial.rewritten, indent=2, ensure_ascii=False)
    if page.policy.draft.unpublished and not page.problems:
        published = try_call(read_source(page.policy.published.source), below=below, **call)
        if published.outcome != trial.outcome:
            result["published_outcome"] = published.outcome
    return result
