"""Invitations: a link that adds one email address to an organisation, once."""

from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from controlplane.credentials import hash_secret, new_secret
from controlplane.errors import BadCredential, Conflict
from controlplane.orgs import accounts, admin_log
from controlplane.orgs.access import Actor, Scope
from controlplane.orgs.members import check_role
from controlplane.orgs.models import Invitation, Membership, Role, User
from controlplane.tenancy import tenant, unscoped_credential_lookup

LIFETIME = timedelta(days=7)


def list_invitations(*, actor: Actor) -> QuerySet[Invitation]:
    """Those that are neither accepted nor revoked."""
    actor.require(Scope.MEMBERS_READ)
    return Invitation.objects.filter(accepted_at=None, revoked_at=None).order_by("-created_at")


@transaction.atomic
def invite(*, actor: Actor, email: str, role: str) -> tuple[Invitation, str]:
    """Return the invitation and its token. An earlier one for the address is revoked."""
    actor.require(Scope.MEMBERS_WRITE)
    check_role(role)
    actor.require_authority_over(role)
    email = accounts.clean_email(email)
    actor.org.lock()
    if Membership.objects.filter(user__email=email).exists():
        raise Conflict(f"{email} is already a member.")
    for earlier in Invitation.objects.filter(email=email, accepted_at=None, revoked_at=None):
        revoke_invitation(actor=actor, invitation=earlier)
    token = new_secret("invite")
    invitation = Invitation.objects.create(
        secret_hash=hash_secret(token),
        email=email,
        role=role,
        invited_by=actor.label,
        sender=actor.membership,
        expires_at=timezone.now() + LIFETIME,
    )
    admin_log.record(actor, "invitation.create", invitation, after={"email": email, "role": role})
    return invitation, token


@transaction.atomic
def revoke_invitation(*, actor: Actor, invitation: Invitation) -> None:
    actor.require(Scope.MEMBERS_WRITE)
    actor.require_authority_over(invitation.role)
    admin_log.revoke_and_record(actor, "invitation.revoke", invitation)


def find_invitation(token: str) -> Invitation:
    """Return an invitation that can still be accepted. Works outside a tenant context."""
    found = unscoped_credential_lookup(Invitation, "sender", secret_hash=hash_secret(token))
    invitation = found[0] if found else None
    if invitation is None or invitation.status != "active" or not _sender_may_grant(invitation):
        raise BadCredential(
            "unknown_link", "This invitation has been used, withdrawn or has expired."
        )
    return invitation


@transaction.atomic
def accept_invitation(*, token: str, user: User | None = None, password: str = "") -> Membership:
    """Join as the signed-in `user`, or with none, as a new account that has this password."""
    find_invitation(token).org.lock()
    invitation = find_invitation(token)
    if user is None:
        # The sender holds the link too, so it must never open an account that already exists.
        if User.objects.filter(email=invitation.email).exists():
            raise PermissionDenied(f"Sign in as {invitation.email} to accept this invitation.")
        user = User.objects.create_user(invitation.email)
        accounts.set_password(user=user, password=password)
    elif user.email.lower() != invitation.email:
        raise PermissionDenied(f"This invitation is for {invitation.email}.")
    with tenant(invitation.org):
        invitation.accepted_at = timezone.now()
        invitation.save(update_fields=["accepted_at"])
        member, _ = Membership.objects.get_or_create(user=user, defaults={"role": invitation.role})
        after = {"role": member.role, "invited_by": invitation.invited_by}
        admin_log.record(Actor.for_member(member), "member.join", member, after=after)
    return member


def _sender_may_grant(invitation: Invitation) -> bool:
    role = invitation.sender.role if invitation.sender else Role.OWNER
    return role == Role.OWNER or (role == Role.ADMIN and invitation.role != Role.OWNER)
