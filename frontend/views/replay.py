"""Starting a replay from the review page, and watching it."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from agent_client.engine.policy import PolicyError
from audit_ingest.replay import replays
from audit_ingest.replay.models import Replay
from controlplane.errors import Conflict
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.models import Policy
from frontend.access import is_live_update, org_view
from frontend.pages import render_page
from frontend.views.policies import get_policy

_FRAGMENT = "replay/result.html"


@org_view(post=Scope.AUDIT_READ)
def start(request: HttpRequest, actor: Actor, slug: str) -> HttpResponse:
    policy = get_policy(actor, slug)
    try:
        source = _shown_text(policy, request.POST.get("digest", ""))
        days = _days(request)
        replay = replays.start_replay(actor=actor, policy=policy, source=source, days=days)
    except PolicyError:
        refusal = "This text has errors, so it cannot be replayed."
    except ValidationError as error:
        refusal = " ".join(error.messages)
    except Conflict as error:
        refusal = str(error)
    else:
        if is_live_update(request):
            return render_page(request, actor, _FRAGMENT, {"policy": policy, "replay": replay})
        return redirect("policy-replay", actor.org.slug, policy.slug, replay.id)
    if is_live_update(request):
        return render_page(request, actor, _FRAGMENT, {"refusal": refusal})
    messages.error(request, refusal)
    return redirect("policy-review", actor.org.slug, policy.slug)


@org_view(get=Scope.AUDIT_READ)
def show(request: HttpRequest, actor: Actor, slug: str, replay_id: UUID) -> HttpResponse:
    policy = get_policy(actor, slug)
    try:
        replay = replays.get_replay(actor=actor, replay_id=replay_id)
    except Replay.DoesNotExist:
        raise Http404 from None
    if replay.policy_id != policy.id:
        raise Http404
    template = _FRAGMENT if is_live_update(request) else "replay/page.html"
    return render_page(request, actor, template, {"policy": policy, "replay": replay})


def _shown_text(policy: Policy, digest: str) -> str:
    """The draft or the proposal that the page showed. With no digest, the draft."""
    proposed = policy.proposals.filter(state="pending").values_list("source", flat=True)
    for source in (policy.draft.source, *proposed):
        if digest in ("", replays.digest_of(source)):
            return source
    raise Conflict("The text has changed since this page was loaded. Load it again.")


def _days(request: HttpRequest) -> int:
    try:
        return int(request.POST.get("days", replays.DEFAULT_DAYS))
    except ValueError:
        raise ValidationError("Give the days as a whole number.") from None


urlpatterns = [
    path("", start, name="policy-replays"),
    path("<uuid:replay_id>/", show, name="policy-replay"),
]
