"""The ways in: first-run setup, invitations, and choosing or creating an organisation."""

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from bundles.provisioning import complete_setup, create_organisation
from controlplane.errors import BadCredential
from controlplane.orgs.access import memberships_of
from controlplane.orgs.accounts import setup_token_is_valid
from controlplane.orgs.invitations import accept_invitation, find_invitation
from controlplane.orgs.models import Membership, User
from frontend.forms import NewPasswordForm, OrganisationForm, SetupForm
from frontend.pages import LAST_ORG_KEY, posted, refusals_on, status_of

form_page = require_http_methods(["GET", "HEAD", "POST"])


@login_required
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    assert request.user.is_authenticated
    slugs = [membership.org.slug for membership in memberships_of(request.user)]
    if not slugs:
        return redirect("org-create")
    last = request.session.get(LAST_ORG_KEY)
    return redirect("overview", last if last in slugs else slugs[0])


@login_required
@form_page
def create_org(request: HttpRequest) -> HttpResponse:
    assert request.user.is_authenticated
    form = OrganisationForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            membership = create_organisation(name=form.cleaned_data["name"], owner=request.user)
            return redirect("overview", membership.org.slug)
    context = {"form": form, "has_org": bool(memberships_of(request.user))}
    return render(request, "frontend/entry/new_org.html", context, status=status_of(form))


@form_page
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not setup_token_is_valid(token):
        return _dead_link(
            request,
            "This setup link has been used or has expired. "
            "Until its first admin exists, the server prints a new one each time it starts.",
        )
    form = SetupForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            data = {name: form.cleaned_data[name] for name in ("email", "password", "org_name")}
            return _sign_in(request, complete_setup(token=token, **data))
    return render(request, "frontend/entry/setup.html", {"form": form}, status=status_of(form))


@form_page
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    try:
        return _answer_invitation(request, token)
    except BadCredential as error:
        return _dead_link(request, f"{error} Ask for a new one.")


def _answer_invitation(request: HttpRequest, token: str) -> HttpResponse:
    invite = find_invitation(token)
    form = NewPasswordForm(posted(request))
    if request.user.is_authenticated:
        step = "join" if request.user.email == invite.email else "sign-out"
        if request.method == "POST":
            membership = accept_invitation(token=token, user=request.user)
            messages.success(request, f"You have joined {membership.org.name}.")
            return redirect("overview", membership.org.slug)
    else:
        step = "sign-in" if User.objects.filter(email=invite.email).exists() else "new-account"
        if form.is_valid():
            with refusals_on(form):
                password = form.cleaned_data["password"]
                return _sign_in(request, accept_invitation(token=token, password=password))
    context = {"invitation": invite, "step": step, "form": form}
    return render(request, "frontend/entry/invitation.html", context, status=status_of(form))


def _sign_in(request: HttpRequest, membership: Membership) -> HttpResponse:
    """Only for an account whose password this very request has set."""
    auth.login(request, membership.user)
    return redirect("overview", membership.org.slug)


def _dead_link(request: HttpRequest, explanation: str) -> HttpResponse:
    context = {"explanation": explanation}
    return render(request, "frontend/entry/dead_link.html", context, status=404)
