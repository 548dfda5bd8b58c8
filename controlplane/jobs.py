"""Starts background work. Every task reads its work from the database, so a message is only a
nudge: one that is lost delays the work until the next nudge or beat, and loses nothing."""

import logging
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Lock

from django.conf import settings
from django.db import transaction

from controlplane.celery import app

logger = logging.getLogger(__name__)

# Redis may be down or hung, so no request thread ever talks to it.
_sender = ThreadPoolExecutor(max_workers=1, thread_name_prefix="checkrein-jobs")
_unsent: set[tuple[str, tuple[str, ...]]] = set()
_unsent_lock = Lock()


def after_commit(task_name: str, *args: str) -> None:
    """Run the task once this transaction has committed. Its failure never reaches the caller."""
    transaction.on_commit(partial(_queue if settings.REDIS_URL else run_here, task_name, args))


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


def _queue(task_name: str, args: tuple[str, ...]) -> None:
    # Equal nudges collapse, which bounds the backlog while Redis is away.
    with _unsent_lock:
        if (task_name, args) in _unsent:
            return
        _unsent.add((task_name, args))
    _sender.submit(_send, task_name, args, settings.REDIS_URL)


def _send(task_name: str, args: tuple[str, ...], broker: str) -> None:
    with _unsent_lock:
        _unsent.discard((task_name, args))
    try:
        with app.connection_for_write(broker, transport_options={"max_retries": 0}) as connection:
            app.send_task(task_name, args, connection=connection, retry=False, ignore_result=True)
    except Exception as error:
        logger.warning("%s was not queued (%s). Beat will catch up.", task_name, error)
