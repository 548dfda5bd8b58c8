"""The faults. Each waits for proof that it struck, and then for proof that clients carry on."""

import os
import signal
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from agent_client import limits
from tests.faults.clients import Balancer, Client
from tests.faults.cluster import Cluster
from tests.faults.crowd import Crowd
from tests.faults.services import until
from tests.support.laptop import NO_MARKER

# Intake writes this table after the events, and before its commit.
_MID_BATCH = "LOCK audit_ingest_pendingcount IN SHARE MODE"
_SPOOL_ROOM = 8 * limits.KIB


@dataclass(frozen=True, kw_only=True)
class Size:
    laptops: int
    web_workers: int
    crowd: int
    # Events that each of the crowd comes back with.
    backlog: int
    # Devices poll, and beat catches up, every second instead of at the product's intervals.
    hurried: bool


class Drill(ExitStack):
    def start(self, folder, new_laptop, size):
        self.new_laptop, self.size, self.clients = new_laptop, size, []
        self.cluster = cluster = self.enter_context(Cluster())
        cluster.start(folder, web_workers=size.web_workers, hurried=size.hurried)
        self.org = cluster.org
        self.org.publish(NO_MARKER)
        self.crowd = Crowd(size.crowd, cluster.urls, self.org.key)
        self.balancers = []
        for number in range(size.laptops):
            self.balancers.append(self.enter_context(Balancer(cluster.urls, hurried=size.hurried)))
            laptop = new_laptop(f"laptop-{number}")
            self.org.enroll(laptop, url=self.balancers[-1].url)
            self.clients.append(self.enter_context(Client(laptop, self.balancers[-1])))
        self.wait_for_each("receipts")

    def seen(self, what):
        return sum(balancer.counts[what] for balancer in self.balancers)

    def wait_for_each(self, what):
        """Until every device has had one more of these."""
        before = [(balancer.counts, balancer.counts[what]) for balancer in self.balancers]
        until(lambda: all(counts[what] > count for counts, count in before))

    @contextmanager
    def resting(self):
        with ExitStack() as stack:
            for client in self.clients:
                stack.enter_context(client.resting())
            yield

    def kill_a_web_worker(self):
        before = self.seen(502)
        with self.cluster.holding(_MID_BATCH) as lock:
            web = self.cluster.webs[self.cluster.caught(lock, "web")]
            for pid in web.workers():
                os.kill(pid, signal.SIGKILL)
        until(lambda: self.seen(502) > before)
        self.wait_for_each("receipts")

    def kill_a_web_instance(self):
        before = self.seen(502)
        with self.cluster.holding(_MID_BATCH) as lock:
            web = self.cluster.webs[self.cluster.caught(lock, "web")]
            web.stop()
        until(lambda: self.seen(502) > before)
        web.start()
        self.wait_for_each("receipts")

    def kill_a_celery_worker(self):
        """With counts added to the rollups and not yet deleted, where they could count twice."""
        cluster = self.cluster
        with cluster.holding("LOCK audit_ingest_hourlyrollup IN SHARE MODE") as first:
            cluster.caught(first, "celery")
            with cluster.holding("SELECT FROM audit_ingest_pendingcount FOR KEY SHARE") as second:
                first.rollback()
                worker = cluster.workers[cluster.caught(second, "celery")]
                worker.kill()
        until(lambda: not cluster.backlog())
        worker.start()
        cluster.wait_for_workers()

    def kill_all_of_celery(self):
        cluster = self.cluster
        for service in cluster.celery:
            service.kill()
        self.wait_for_each("receipts")
        until(cluster.backlog)
        for service in cluster.celery:
            service.start()
        cluster.wait_for_workers()
        until(lambda: not cluster.backlog())

    def kill_redis(self):
        cluster = self.cluster
        cluster.hand_out_a_later_task()
        cluster.redis.kill()
        self.org.publish(NO_MARKER.replace("no-touch", "published-without-redis"))
        for client in self.clients:
            client.wait_for_denial("published-without-redis")
        self.wait_for_each("receipts")
        assert {web.get("/readyz").status for web in cluster.webs.values()} == {200}
        # With no new batch to set off a task, only beat can catch the rollups up.
        with self.resting():
            assert cluster.backlog()
            cluster.redis.start()
            cluster.wait_for_workers()
            until(lambda: not cluster.backlog())

    def kill_postgres(self):
        """The crowd arrives while it is down, is told to wait, and meets it as it recovers."""
        postgres, before = self.cluster.postgres, self.crowd.refused(503)
        with self.cluster.holding(_MID_BATCH) as lock:
            self.cluster.caught(lock, "web")
            postgres.kill()
        with self.crowd.reconnecting(self.size.backlog):
            until(lambda: self.crowd.refused(503) >= before + self.size.crowd)
            self.wait_for_each(503)
            postgres.start()
        self.wait_for_each("receipts")

    def drop_acknowledgements(self):
        for balancer in self.balancers:
            balancer.drops_receipts = True
        self.wait_for_each("dropped")
        self.wait_for_each("resent")
        for balancer in self.balancers:
            balancer.drops_receipts = False
        self.wait_for_each("receipts")

    def clone_a_device(self):
        original = self.clients[0]
        clone = original.clone(self.new_laptop(f"clone-{len(self.clients)}"))
        self.clients.append(self.enter_context(clone))
        clone.call("echo")
        with clone.resting():
            until(lambda: self.org.events(original.laptop, "flag=fork"))

    def fill_a_spool(self):
        """Offline, with the spool's byte count raised to just under its real limit."""
        client, ballast = self.clients[1], limits.SPOOL_BYTES - _SPOOL_ROOM
        with client.resting():
            client.balancer.is_cut, before = True, client.head().shed
            with client.spool_head() as head:
                head.queued_bytes += ballast
            client.call("touch")
            until(lambda: client.call("echo") and client.head().shed >= before + 10)
            with client.spool_head() as head:
                head.queued_bytes -= ballast
            client.balancer.is_cut = False
        self.wait_for_each("receipts")

    def reconnect_the_crowd(self):
        with self.crowd.reconnecting(self.size.backlog):
            pass
        self.wait_for_each("receipts")
