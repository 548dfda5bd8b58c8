"""Simulated devices that all come back at once. They use the client's own HTTP and back-off."""

import gzip
import json
import random
import resource
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from agent_client.sync.pull import Intervals
from agent_client.sync.schedule import pause
from agent_client.sync.server import Server, ServerError
from agent_client.trust.dsse import Envelope
from audit_ingest.loadtest.events import Source
from tests.faults.services import PATIENCE

_UPLOAD = {"Content-Type": "application/x-ndjson", "Content-Encoding": "gzip"}


class Device:
    def __init__(self, number, urls, key):
        self._urls, self._random = urls, random.Random(number)
        self._token = key
        self._token = (
            self._server().post_json("enroll", {"name": f"crowd-{number}"}).json()["token"]
        )
        assignment = json.loads(Envelope.parse(self._server().get("assignment").body).payload)
        self._source = Source(seed=7, number=number, bundle_digest=assignment["bundle_digest"])
        self.written = []
        # By status. 0 is no answer.
        self.refusals = Counter()

    def _server(self):
        return Server(self._random.choice(self._urls), self._token)

    def reconnect(self, backlog, start, abandoned):
        """One round as the client makes it, again and again until all of it has been answered."""
        source, now = self._source, datetime.now(UTC)
        mark = {"Checkrein-Acknowledged": f"{source.stream}={source.seq}"} if source.seq else {}
        lines = source.lines(backlog, since=now - timedelta(days=2), until=now)
        self.written += lines
        body = gzip.compress(b"\n".join([*lines, b""]))
        start.wait()
        failures, give_up = 0, time.monotonic() + 3 * PATIENCE
        while not abandoned.is_set():
            try:
                self._server().get("assignment")
                if body:
                    receipt = self._server().post("events", body, _UPLOAD | mark).json()
                    assert receipt["received"] == backlog
                    body = b""
                self._server().post_json("heartbeat", {"queue_depth": 0})
                return
            except ServerError as error:
                if error.status not in (0, 429, 503) or time.monotonic() > give_up:
                    raise
                assert error.retry_after or not error.status, "A refusal must say when to return."
                self.refusals[error.status] += 1
                failures += 1
                least = pause(Intervals(), failures=failures, retry_after=error.retry_after)
                abandoned.wait(least * self._random.uniform(1, 1.2))


class Crowd:
    def __init__(self, size, urls, key):
        # Each holds a socket.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(2 * size + 256, hard)), hard))
        with ThreadPoolExecutor(4) as pool:
            self.devices = list(pool.map(lambda number: Device(number, urls, key), range(size)))

    @contextmanager
    def reconnecting(self, backlog):
        """They set off together. Leaving the block waits until the last has been acknowledged."""
        start, abandoned = threading.Barrier(len(self.devices)), threading.Event()
        with ThreadPoolExecutor(len(self.devices)) as pool:
            try:
                jobs = [pool.submit(d.reconnect, backlog, start, abandoned) for d in self.devices]
                yield
                for job in jobs:
                    job.result()
            finally:
                abandoned.set()
                start.abort()

    def refused(self, status):
        return sum(device.refusals[status] for device in self.devices)

    def lines(self):
        return {line for device in self.devices for line in device.written}
