"""Runs a replay. Its row is the job: a worker takes it, shows signs of life, and ends it."""

import logging
import time
from datetime import timedelta
from functools import partial
from threading import Lock, Thread
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import connections, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from audit_ingest.replay.judging import judge
from audit_ingest.replay.models import Replay
from controlplane import jobs
from controlplane.orgs.models import Organisation
from controlplane.tenancy import current_org, tenant

logger = logging.getLogger(__name__)

# A worker that has been silent for so long is taken for dead.
SILENCE = timedelta(seconds=60)
ATTEMPTS = 3
_REPORT_SECONDS = 0.5
_State = Replay.State

# Without Redis: the replays that have a thread, and the lock by which they take turns.
_threads: dict[UUID, Thread] = {}
_turn = Lock()


class _Superseded(Exception):
    """Another worker has taken the job."""


def waiting() -> QuerySet[Replay]:
    """Those that nobody is working on."""
    is_abandoned = Q(state=_State.RUNNING, alive_at__lt=timezone.now() - SILENCE)
    return Replay.objects.filter(Q(state=_State.QUEUED) | is_abandoned)


def nudge(replay_id: UUID) -> None:
    org = current_org()
    if settings.REDIS_URL:
        jobs.after_commit("audit_ingest.replay.tasks.run_replay", str(org.id), str(replay_id))
    else:
        transaction.on_commit(partial(_start_thread, org, replay_id))


def run(org: Organisation, replay_id: UUID) -> None:
    """Does nothing unless the replay is waiting. One that was abandoned starts again.

    An organisation's replays take turns, so that they cannot hold every Celery process.
    """
    with tenant(org), transaction.atomic():
        org.lock()
        replay = waiting().select_for_update().filter(id=replay_id).first()
        running = Replay.objects.filter(state=_State.RUNNING).exclude(id__in=waiting())
        if replay is None or (settings.REDIS_URL and running.exists()):
            return
        replay.state, replay.progress, replay.alive_at = _State.RUNNING, 0, timezone.now()
        replay.attempt += 1
        replay.save(update_fields=["state", "progress", "alive_at", "attempt"])
    attempt = _Attempt(org, replay)
    if replay.attempt > ATTEMPTS:
        error = f"Its worker stopped {ATTEMPTS} times. Check the worker's memory and its log."
        attempt.end(_State.FAILED, error=error)
        return
    try:
        attempt.end(_State.DONE, progress=100, result=judge(org, replay, attempt.report))
    except _Superseded:
        return
    except Exception as error:
        logger.exception("Replay %s failed.", replay.id)
        name = type(error).__name__
        attempt.end(_State.FAILED, error=f"It failed ({name}). The server's log has the cause.")


class _Attempt:
    def __init__(self, org: Organisation, replay: Replay) -> None:
        self._org, self._replay = org, replay
        self._progress, self._due = 0, 0.0

    def report(self, progress: int) -> None:
        self._progress = max(self._progress, progress)
        if time.monotonic() >= self._due:
            if not self._write(progress=self._progress):
                raise _Superseded
            self._due = time.monotonic() + _REPORT_SECONDS

    def end(self, state: str, **fields: Any) -> None:
        self._write(state=state, source="", finished_at=timezone.now(), **fields)
        if settings.REDIS_URL:
            with tenant(self._org):
                for following in waiting().order_by("created_at")[:1]:
                    nudge(following.id)

    def _write(self, **fields: Any) -> bool:
        with tenant(self._org):
            own = Replay.objects.filter(id=self._replay.id, attempt=self._replay.attempt)
            return bool(own.update(alive_at=timezone.now(), **fields))


def _start_thread(org: Organisation, replay_id: UUID) -> None:
    # A daemon, so that stopping the server does not wait for it.
    thread = Thread(target=_run_in_turn, args=(org, replay_id), name="replay", daemon=True)
    if _threads.setdefault(replay_id, thread) is thread:
        thread.start()


def _run_in_turn(org: Organisation, replay_id: UUID) -> None:
    try:
        with _turn:
            run(org, replay_id)
    except Exception:
        logger.exception("Replay %s was interrupted. It will be taken up again.", replay_id)
    finally:
        connections.close_all()
        del _threads[replay_id]
