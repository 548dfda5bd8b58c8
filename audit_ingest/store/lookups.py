"""Where a query for a few known events starts."""

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from audit_ingest.models import Event
from controlplane.tenancy import current_org


def own_events() -> QuerySet[Event]:
    """As `Event.objects`, with the organisation hidden from PostgreSQL's planner.

    It takes one that its statistics have not met for empty, and would then read all of that
    organisation's events through any index that starts with it.
    """
    if connection.vendor == "sqlite":
        return Event.objects.all()
    return QuerySet(Event).filter(org_id=RawSQL("SELECT %s::uuid", [current_org().id]))
