"""Signing keys: what is in use, rotating and revoking, and what came back after a restore."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path

from bundles import recovery, rotation
from bundles.models import SigningKey
from controlplane.orgs.access import Actor
from frontend.access import org_view
from frontend.pages import paginate, refusals_as_messages, render_page

_LATEST = 10
_JOBS = {
    SigningKey.Purpose.ONLINE: "Signs policies and assignments.",
    SigningKey.Purpose.ROOT: "Names the keys that may sign.",
    SigningKey.Purpose.RECOVERY: "Vouches for a restored server.",
}


@org_view(get=rotation.READS)
def key_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    keys, recovered = rotation.list_keys(actor=actor), recovery.list_recovered(actor=actor)
    active = {key.purpose: key for key in keys.filter(retired_at=None)}
    context = {
        "active": [(active[purpose], job) for purpose, job in _JOBS.items() if purpose in active],
        "page": paginate(request, keys.exclude(retired_at=None).order_by("-retired_at", "purpose")),
        "roots": rotation.list_roots(actor=actor)[:_LATEST],
        "recovered": recovered[:_LATEST],
        "recovered_count": recovered.count(),
        "may_change": rotation.may_change_keys(actor),
    }
    return render_page(request, actor, "keys/list.html", context)


@org_view(post=rotation.WRITES)
def rotate(request: HttpRequest, actor: Actor) -> HttpResponse:
    with refusals_as_messages(request):
        root = rotation.rotate_key(actor=actor, purpose=request.POST.get("purpose", ""))
        messages.success(
            request, f"{root.get_cause_display()}. Devices take {root} at their next poll."
        )
    return redirect("signing-keys", actor.org.slug)


@org_view(post=rotation.WRITES)
def revoke(request: HttpRequest, actor: Actor, signing_key_id: UUID) -> HttpResponse:
    key = get_object_or_404(rotation.list_keys(actor=actor), id=signing_key_id)
    rotation.revoke_key(actor=actor, key=key)
    if key.purpose == SigningKey.Purpose.ONLINE:
        messages.success(request, f"Revoked {key}. Every policy is signed with a new key.")
    else:
        messages.warning(
            request, "Every key is replaced. Back up now: devices will refuse an older backup."
        )
    return redirect("signing-keys", actor.org.slug)


urlpatterns = [
    path("", key_list, name="signing-keys"),
    path("rotate/", rotate, name="signing-key-rotate"),
    path("<uuid:signing_key_id>/revoke/", revoke, name="signing-key-revoke"),
]
