from audit_ingest import rollout_health, rollups
from controlplane.celery import app
from controlplane.orgs.models import Organisation
from controlplane.tenancy import tenant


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
