"""Quarantining and releasing the whole fleet, a group or a device."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from bundles.adoption import list_devices
from controlplane.fleet import emergency
from controlplane.fleet.groups import list_groups
from controlplane.orgs.access import Actor, Scope
from frontend.access import org_view
from frontend.forms import QuarantineForm
from frontend.pages import paginate, posted, refusals_on, render_page, status_of


@org_view(get=Scope.DEVICES_READ, post=Scope.DEVICES_WRITE)
def index(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = QuarantineForm(posted(request), org=actor.org)
    if form.is_valid():
        target = form.cleaned_data["target"]
        with refusals_on(form):
            if "release" in request.POST:
                emergency.release(actor=actor, target=target)
                messages.success(request, "Released. Devices resume when they next check in.")
            else:
                emergency.quarantine(actor=actor, target=target, reason=form.cleaned_data["reason"])
                messages.success(request, "Quarantined. A working agent stops within seconds.")
            return redirect("emergency", actor.org.slug)
    devices = list_devices(actor=actor).filter(revoked_at=None).exclude(quarantined_at=None)
    context = {
        "form": form,
        "groups": list_groups(actor=actor).exclude(quarantined_at=None),
        "page": paginate(request, devices),
    }
    return render_page(request, actor, "devices/emergency.html", context, status_of(form))
