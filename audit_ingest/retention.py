"""How long an organisation keeps its audit trail, and the removal of what is older."""

from datetime import date, timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from audit_ingest import rollups, store
from audit_ingest.replay.models import Replay
from controlplane.fleet.models import Change
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope
from controlplane.orgs.models import Organisation, Role
from controlplane.tenancy import tenant

MOST_DAYS = 3650


@transaction.atomic
def set_retention(*, actor: Actor, days: int | None) -> None:
    """None keeps events for ever."""
    actor.require(Scope.MEMBERS_WRITE)
    if actor.role != Role.OWNER:
        raise PermissionDenied("Only an owner can change how long events are kept.")
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise ValidationError(f"Keep events for 1 to {MOST_DAYS:,} days, or for ever.")
    org = actor.org
    org.lock()
    org.refresh_from_db(fields=["retention_days"])
    if days != org.retention_days:
        before, org.retention_days = {"days": org.retention_days}, days
        org.save(update_fields=["retention_days"])
        admin_log.record(actor, "org.retention", org, before=before, after={"days": days})


def first_day_kept(org: Organisation) -> date | None:
    days = org.retention_days
    return timezone.now().date() - timedelta(days=days) if days else None


def expire() -> None:
    """For every organisation. It can be cut short at any point and run again."""
    orgs = Organisation.objects.all()
    first_kept = {org: day for org in orgs if (day := first_day_kept(org))}
    for org, day in first_kept.items():
        with tenant(org):
            store.mark_expired(day)
    store.drop_expired(first_kept)
    for org, day in first_kept.items():
        with tenant(org):
            store.delete_before(day)
            start = store.start_of(day)
            rollups.delete_before(start)
            Change.objects.filter(at__lt=start).delete()
            # A replay quotes calls.
            Replay.objects.filter(created_at__lt=start).delete()
