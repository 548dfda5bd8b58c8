"""Stands in for beat, in a server that has no Redis."""

import fcntl
from pathlib import Path
from threading import Event, Thread
from typing import Any, cast

from celery.schedules import maybe_schedule
from django.conf import settings
from django.db import connections

from controlplane import jobs
from controlplane.celery import app

_TICK_SECONDS = 1


def start(lock: Path) -> None:
    """Of the processes that share `lock`, one keeps the schedule. If it dies, another does."""
    jobs.defer_bursts()

    def take_turn() -> None:
        with lock.open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            keep(until=Event())

    # A daemon, since every task may be cut short: the next run finds its work in the database.
    Thread(target=take_turn, name="checkrein-schedule", daemon=True).start()


def keep(*, until: Event) -> None:
    """Run every task now, and again whenever it is due."""
    schedules: dict[str, Any] = {
        str(entry["task"]): maybe_schedule(cast(Any, entry["schedule"]), app=app)
        for entry in settings.CELERY_BEAT_SCHEDULE.values()
    }
    jobs.run_scheduled_tasks()
    last_runs = dict.fromkeys(schedules, app.now())
    while True:
        # So that a connection which broke meanwhile is never met again.
        connections.close_all()
        if until.wait(_TICK_SECONDS):
            return
        for task_name, schedule in schedules.items():
            if schedule.is_due(last_runs[task_name]).is_due:
                jobs.run_here(task_name, ())
                last_runs[task_name] = app.now()
