from typing import TYPE_CHECKING

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from controlplane.credentials import bearer, hash_secret
from controlplane.errors import BadCredential
from controlplane.orgs.access import Actor
from controlplane.orgs.tokens import authenticate_token
from controlplane.rates.admission import door

if TYPE_CHECKING:
    from rest_framework.views import APIView


class TokenAuthentication(BaseAuthentication):
    """Tokens only. A browser's session means nothing here, so there is no CSRF to fear."""

    def authenticate(self, request: Request) -> tuple[None, Actor] | None:
        if not (secret := bearer(request)):
            return None
        try:
            actor = authenticate_token(secret)
        except BadCredential as refusal:
            door().note_refusal(request, hash_secret(secret), refusal)
            raise AuthenticationFailed(str(refusal), refusal.code) from refusal
        door().admit_api_call(actor.org.id)
        return None, actor

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasScope(BasePermission):
    """Denies unless the view names a scope for this kind of request.

    The services check too. Checking here first refuses before any lookup or parsing.
    """

    def has_permission(self, request: Request, view: "APIView") -> bool:
        actor: object = request.auth
        if not isinstance(actor, Actor):
            return False
        if not hasattr(view, (request.method or "").lower()):
            return True  # There is no handler to reach, and DRF answers 405.
        scope = getattr(view, "reads" if request.method in SAFE_METHODS else "writes", None)
        if scope is None:
            return False
        actor.require(scope)
        return True
