"""Real clients that keep working, each behind a stand-in for the load balancer."""

import json
import shutil
import sqlite3
import threading
from collections import Counter
from contextlib import closing, contextmanager
from http.client import HTTPException
from itertools import cycle
from urllib.parse import urlsplit

from agent_client.audit import log, overflow
from agent_client.audit.spool import Head, Spool
from tests.e2e.middlebox import Middlebox, Reply
from tests.faults.services import until

_ROUTES = "enroll", "root", "assignment", "bundles", "events", "heartbeat"
_SECONDS_BETWEEN_CALLS = 0.3


class Balancer(Middlebox):
    """Sends each request to the next instance, and never tries another."""

    def __init__(self, urls, *, hurried):
        super().__init__(urls[0])
        self._instances = cycle([urlsplit(url).netloc for url in urls])
        self.faults = dict.fromkeys(_ROUTES, self._relay)
        self.hurried, self.is_cut, self.drops_receipts = hurried, False, False
        # Answers by status, and what the receipts among them said.
        self.counts = Counter()

    def process_request(self, *arguments):
        self.upstream = next(self._instances)
        super().process_request(*arguments)

    def _relay(self, _, forward):
        if self.is_cut:
            return None
        try:
            reply = forward()
        except (OSError, HTTPException):
            reply = Reply(502)
        self.counts[reply.status] += 1
        if self.hurried and "Checkrein-Poll" in reply.headers:
            reply.headers["Checkrein-Poll"] = "active=1, idle=1"
        if reply.status == 200 and (receipt := json.loads(reply.body)).get("received"):
            self.counts["resent"] += receipt["duplicates"]
            self.counts["dropped" if self.drops_receipts else "receipts"] += 1
            return None if self.drops_receipts else reply
        return reply


class Client:
    """A laptop whose agent makes call after call. Its resident uploads them, unprompted."""

    def __init__(self, laptop, balancer, *, calls=0):
        self.laptop, self.balancer, self.calls = laptop, balancer, calls
        self._turn, self._done, self._error = threading.RLock(), threading.Event(), None
        self._thread = threading.Thread(target=self._work, daemon=True)

    def __enter__(self):
        self.laptop.warm()
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._done.set()
        self._thread.join()
        if self._error:
            raise self._error

    def _work(self):
        try:
            while not self._done.wait(_SECONDS_BETWEEN_CALLS):
                self.call("echo" if self.calls % 5 else "touch")
        except Exception as error:
            self._error = error

    def call(self, program):
        """Asks the hook, and reports a result if it had no objection. Nothing is run."""
        with self._turn:
            self.calls += 1
            name = f"{self.laptop.user_home.parent.name}-{self.calls}"
            payload = self.laptop.payload("Bash", {"command": f"{program} {name}"})
            answer = self.laptop.hook(payload := payload | {"tool_use_id": name})
            assert answer.returncode in (0, 2), answer
            if not answer.returncode:
                self.laptop.hook(payload | {"hook_event_name": "PostToolUse", "tool_response": {}})
            return answer

    def wait_for_denial(self, rule):
        until(lambda: any(json.loads(line)["policy_id"] == rule for line in self._latest_lines()))

    def _latest_lines(self):
        with self._turn:
            return self.lines()[-20:]

    @contextmanager
    def resting(self):
        """No call is made meanwhile, and all before were acknowledged."""
        with self._turn:
            until(lambda: not (overflow.count(self.laptop.home) or self.head().queued))
            yield

    @contextmanager
    def spool_head(self):
        with closing(Spool(self.laptop.home.spool)) as spool, spool.transaction() as head:
            yield head

    def head(self):
        """Read without the write lock, which the hook must not be kept waiting for."""
        with closing(sqlite3.connect(self.laptop.home.spool, timeout=60)) as spool:
            return Head(*spool.execute("SELECT * FROM head").fetchone())

    def lines(self):
        """Everything in its audit log, which a full spool does not shorten."""
        return [line for day in log.all_days(self.laptop.home.audit_log) for line in log.lines(day)]

    def clone(self, laptop):
        """As a disk image would, with events in the spool that both will send."""
        with self.resting():
            self.balancer.is_cut = True
            self.call("echo")
            self.laptop.stop()
            skipped = shutil.ignore_patterns(self.laptop.home.run.name)
            shutil.copytree(self.laptop.home.path, laptop.home.path, ignore=skipped)
            self.balancer.is_cut = False
            return Client(laptop, self.balancer, calls=self.calls)
