"""Starts background work. Every task reads its work from the database, so a message is only a
nudge: one that is lost delays the work until the next nudge or beat, and loses nothing."""

import logging
from functools import partial
from threading import Lock

from django.conf import settings
from django.db import connections, transaction
from kombu import Connection

from controlplane.celery import app
from controlplane.errors import TooFast
from controlplane.pacing import Pacer
from controlplane.rates.limit import Limit

logger = logging.getLogger(__name__)

Nudge = tuple[str, tuple[str, ...]]

# Without Redis: how often a minute a task runs inside the request that asks for it.
IN_REQUEST = 60


def after_commit(task_name: str, *args: str) -> None:
    """Run the task once this transaction has committed. Its failure never reaches the caller."""
    transaction.on_commit(partial(_nudges.add, (task_name, args)))


def defer_bursts() -> None:
    """For a server with no Redis. Other processes may not live to do what they put off."""
    _nudges.in_request.per_minute = IN_REQUEST


def run_scheduled_tasks() -> None:
    """Do once, in this process, what beat does on a schedule."""
    app.loader.import_default_modules()
    for entry in settings.CELERY_BEAT_SCHEDULE.values():
        run_here(str(entry["task"]), ())


def run_here(task_name: str, args: tuple[str, ...]) -> None:
    try:
        app.tasks[task_name](*args)
    except Exception:
        logger.exception("%s failed. Its work is kept for the next run.", task_name)


class _Nudges:
    """A thread delivers them at most once a second, and those that are equal as one.

    Redis may be down or hung, so no request thread ever talks to it.
    """

    def __init__(self) -> None:
        self.in_request = Limit("tasks", 0, "")
        # Each with its broker, or with none if it is to run in this process.
        self._waiting: dict[Nudge, str] = {}
        self._lock = Lock()
        self._brokers: dict[str, Connection] = {}
        self._failing = ""
        self._pacer = Pacer("checkrein-jobs", self._deliver, seconds=1)

    def add(self, nudge: Nudge) -> None:
        if not settings.REDIS_URL and self._is_rare(nudge):
            run_here(*nudge)
            return
        with self._lock:
            self._waiting[nudge] = settings.REDIS_URL
        self._pacer.wake()

    def _is_rare(self, nudge: Nudge) -> bool:
        try:
            self.in_request.check(str(nudge))
        except TooFast:
            return False
        self.in_request.charge(str(nudge))
        return True

    def _deliver(self) -> None:
        with self._lock:
            due, self._waiting = self._waiting, {}
        try:
            for nudge, broker in due.items():
                if not broker:
                    run_here(*nudge)
                elif not self._send(nudge, broker):
                    # Each of the rest would wait as long, to fail the same way.
                    return
        finally:
            connections.close_all()

    def _send(self, nudge: Nudge, broker: str) -> bool:
        if broker not in self._brokers:
            options = {"max_retries": 0}
            self._brokers[broker] = app.connection_for_write(broker, transport_options=options)
        try:
            app.send_task(*nudge, connection=self._brokers[broker], retry=False, ignore_result=True)
        except Exception as error:
            if self._failing != broker:
                logger.warning("%s was not queued (%s). Beat will catch up.", nudge[0], error)
            self._failing = broker
            self._brokers.pop(broker).collect()
            return False
        self._failing = ""
        return True


_nudges = _Nudges()
