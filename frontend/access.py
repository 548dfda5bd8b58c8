"""The door to every page inside an organisation."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed

from controlplane.orgs.access import Actor, Scope, memberships_of
from controlplane.tenancy import tenant

View = Callable[..., HttpResponseBase]


def is_live_update(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def org_view(*, get: Scope | None = None, post: Scope | None = None) -> Callable[[View], View]:
    """Name the scope that each method needs; other methods are refused.

    The view runs inside the tenant context, and gets the actor in place of the URL's `org`.
    """
    scopes = {"GET": get, "HEAD": get, "POST": post}

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, org: str, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                if is_live_update(request):
                    # Otherwise the sign-in page would be swapped into a corner of this one.
                    return HttpResponse(status=204, headers={"HX-Refresh": "true"})
                return redirect_to_login(request.get_full_path())
            membership = next((m for m in memberships_of(request.user) if m.org.slug == org), None)
            if membership is None:
                raise Http404
            scope = scopes.get(request.method or "")
            if scope is None:
                return HttpResponseNotAllowed([name for name in scopes if scopes[name]])
            actor = Actor.for_member(membership)
            with tenant(actor.org):
                actor.require(scope)
                return view(request, actor, **kwargs)

        return guarded

    return decorate
