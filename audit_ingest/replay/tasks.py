from uuid import UUID

from django.conf import settings

from audit_ingest.replay import job, replays
from controlplane.celery import app
from controlplane.orgs.models import Organisation
from controlplane.tenancy import tenant


@app.task
def run_replay(org_id: str, replay_id: str) -> None:
    for org in Organisation.objects.filter(id=org_id):
        job.run(org, UUID(replay_id))


@app.task
def catch_up_replays() -> None:
    """Takes up the replays whose message was lost or whose worker died, and drops old ones."""
    for org in Organisation.objects.all():
        with tenant(org):
            replays.drop_old()
            # Without Redis this runs before the server forks, where no thread may start. There,
            # reading a replay takes it up.
            if settings.REDIS_URL:
                for replay_id in job.waiting().values_list("id", flat=True):
                    job.nudge(replay_id)
