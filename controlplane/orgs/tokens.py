"""API tokens. One never has more power than the member who made it has now."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from controlplane.credentials import check_expiry, hash_secret, hint_of, new_secret
from controlplane.errors import BadCredential
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope
from controlplane.orgs.models import ApiToken
from controlplane.tenancy import tenant, unscoped_credential_lookup
from controlplane.text import checked

# A busy token should not make every read a write.
_LAST_USED_PRECISION = timedelta(minutes=1)


def list_tokens(*, actor: Actor) -> QuerySet[ApiToken]:
    actor.require(Scope.TOKENS_WRITE)
    return ApiToken.objects.select_related("membership__user").order_by("-created_at")


@transaction.atomic
def create_token(
    *, actor: Actor, name: str, scopes: Iterable[str], expires_at: datetime | None = None
) -> tuple[ApiToken, str]:
    """Return the token and its secret, which cannot be had again."""
    actor.require(Scope.TOKENS_WRITE)
    if actor.membership is None:
        raise PermissionDenied("A token must belong to a member.")
    granted = sorted({str(scope) for scope in scopes})
    if not granted or not set(granted) <= set(Scope.values):
        raise ValidationError(f"Choose one or more scopes from {', '.join(Scope.values)}.")
    for scope in granted:
        actor.require(Scope(scope))
    check_expiry(expires_at)
    # A token must not outlive itself by making another.
    if actor.token and (latest := actor.token.expires_at):
        expires_at = min(expires_at or latest, latest)
    secret = new_secret("api")
    token = ApiToken.objects.create(
        membership=actor.membership,
        name=checked(name.strip(), what="The token's name", limit=100),
        secret_hash=hash_secret(secret),
        hint=hint_of(secret),
        scopes=granted,
        expires_at=expires_at,
    )
    after = {"name": token.name, "scopes": granted, "expires_at": expires_at}
    admin_log.record(actor, "token.create", token, after=after)
    return token, secret


@transaction.atomic
def revoke_token(*, actor: Actor, token: ApiToken) -> None:
    actor.require(Scope.TOKENS_WRITE)
    actor.require_authority_over(token.membership.role)
    admin_log.revoke_and_record(actor, "token.revoke", token)


def authenticate_token(secret: str) -> Actor:
    found = unscoped_credential_lookup(
        ApiToken, "membership__user", secret_hash=hash_secret(secret)
    )
    token = found[0] if found else None
    if token is None or not token.membership.user.is_active:
        raise BadCredential("unknown_token", "This API token is not known here.")
    if token.status != "active":
        raise BadCredential(f"token_{token.status}", f"This API token is {token.status}.")
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > _LAST_USED_PRECISION:
        with tenant(token.org):
            ApiToken.objects.filter(id=token.id).update(last_used_at=now)
    return Actor.for_token(token)
