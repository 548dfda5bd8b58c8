from datetime import timedelta

from django.utils import timezone

from audit_ingest import retention, rollout_health, rollups, store
from controlplane.celery import app
from controlplane.orgs.models import Organisation
from controlplane.tenancy import tenant

_DAYS_AHEAD = 7


@app.task
def update_rollups(org_id: str) -> None:
    for org in Organisation.objects.filter(id=org_id):
        with tenant(org):
            rollups.fold_pending()
            rollout_health.halt_unhealthy()


@app.task
def catch_up_rollups() -> None:
    """Does the work of any `update_rollups` message that was lost."""
    for org_id in Organisation.objects.values_list("id", flat=True):
        update_rollups(str(org_id))


@app.task
def make_partitions() -> None:
    today = timezone.now().date()
    store.cover(today + timedelta(days=ahead) for ahead in range(_DAYS_AHEAD + 1))


@app.task
def expire_events() -> None:
    retention.expire()
