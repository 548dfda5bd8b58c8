"""The production shape: two web instances, two Celery workers, beat, PostgreSQL and Redis."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from audit_ingest.tasks import catch_up_rollups
from controlplane.celery import app
from tests.faults.services import Postgres, Redis, celery, until
from tests.support.operator import Installation, random_keys
from tests.support.programs import REPOSITORY

# The test polls the API, and enrolls a whole fleet from one address. Devices keep their limits.
_UNLIMITED = {"CHECKREIN_API_RATE": "0", "CHECKREIN_ENROLL_RATE": "0"}
_QUICK_BEAT = {"DJANGO_SETTINGS_MODULE": "tests.faults.quick_beat", "PYTHONPATH": str(REPOSITORY)}
_PENDING = "pendingcount", "pendingfindingcount", "pendingbundlecount"


class Cluster(ExitStack):
    def start(self, folder, *, web_workers, hurried):
        self.redis = self.enter_context(Redis(folder))
        self.postgres = self.enter_context(Postgres(folder / "postgres.log"))
        self.redis.start()
        self.postgres.create()
        shared = {"DATABASE_URL": self.postgres.url, "REDIS_URL": self.redis.url}
        shared |= random_keys() | _UNLIMITED
        flags = "--workers", str(web_workers), "--no-setup-link"
        self.webs = {
            name: self.enter_context(Installation(folder / name, *flags, PGAPPNAME=name, **shared))
            for name in ("web-1", "web-2")
        }
        self.web = self.webs["web-1"]
        self.org = self.web.create_org()

        variables = self.web.environment
        self.workers = {
            name: celery(name, folder, variables, "worker", "--concurrency=1", "--hostname", name)
            for name in ("celery-1", "celery-2")
        }
        beat = celery("beat", folder, variables | (_QUICK_BEAT if hurried else {}), "beat")
        self.celery = [*self.workers.values(), beat]
        for service in self.celery:
            self.enter_context(service).start()
        with ThreadPoolExecutor() as pool:
            list(pool.map(Installation.start, self.webs.values()))
        self.wait_for_workers()

    @property
    def urls(self):
        return [web.url for web in self.webs.values()]

    def wait_for_workers(self):
        for service in self.celery:
            service.wait_for(lambda: self.redis.consumers() >= len(self.workers))

    def hand_out_a_later_task(self):
        """A worker then holds a message that it has not acknowledged, as a busy one does."""
        with app.connection_for_write(self.redis.url) as broker:
            app.send_task(catch_up_rollups.name, countdown=3600, connection=broker)
            until(lambda: not broker.default_channel.client.llen("celery"))

    def backlog(self):
        """Rows of counts that Celery has yet to add to the rollups."""
        counts = (f"(SELECT count(*) FROM audit_ingest_{table})" for table in _PENDING)
        return self.postgres.value(f"SELECT {' + '.join(counts)}")

    @contextmanager
    def holding(self, lock):
        """Takes a lock, so that a process can be caught in the middle of its transaction."""
        connection = self.postgres.connect()
        try:
            connection.execute(lock)
            yield connection
        finally:
            connection.close()

    def caught(self, holder, kind):
        """The name of a `web` or `celery` process that has written, and now waits for `holder`."""
        query = (
            "SELECT application_name FROM pg_stat_activity WHERE backend_xid IS NOT NULL"
            " AND %s = ANY(pg_blocking_pids(pid)) AND starts_with(application_name, %s)"
        )
        return until(lambda: self.postgres.rows(query, holder.info.backend_pid, kind))[0][0]
