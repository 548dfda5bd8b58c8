"""What every key, token and link has in common: shown once, stored hashed, able to lapse."""

import hashlib
import secrets
from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import models
from django.http import HttpRequest
from django.utils import timezone

from controlplane.tenancy import TenantModel


def new_secret(kind: str) -> str:
    return f"ckr_{kind}_{secrets.token_hex(32)}"


def hash_secret(secret: str) -> str:
    # Secrets are long and random, so a slow or keyed hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def hint_of(secret: str) -> str:
    """The prefix and six digits: enough to tell which row a secret belongs to."""
    return secret[: secret.index("_", len("ckr_")) + 7]


def bearer(request: HttpRequest) -> str:
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def check_expiry(expires_at: datetime | None) -> None:
    if expires_at is not None and expires_at <= timezone.now():
        raise ValidationError("The expiry must be in the future.")


class Credential(TenantModel):
    secret_hash = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True

    @property
    def status(self) -> str:
        if self.revoked_at:
            return "revoked"
        if self.expires_at and self.expires_at <= timezone.now():
            return "expired"
        return "active"
