"""The Celery application: `celery -A controlplane worker`."""

import logging
import os
import sys
from logging.handlers import WatchedFileHandler
from typing import Any

import django
from celery import Celery, signals
from django.apps import apps
from django.core.management import CommandError

from controlplane import safety

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "controlplane.settings")

app = Celery("checkrein")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@signals.setup_logging.connect
def _keep_our_logging(
    loglevel: int | None = None, logfile: str | None = None, **kwargs: Any
) -> None:
    """With a receiver here, Celery leaves the handlers that Django's settings made."""
    logging.captureWarnings(True)
    _set_up_django()
    root = logging.getLogger()
    # That is Celery's default, which leaves CHECKREIN_LOG_LEVEL in charge.
    if loglevel and loglevel != logging.WARNING:
        root.setLevel(loglevel)
    if logfile:
        file = WatchedFileHandler(logfile, encoding="utf-8")
        file.setFormatter(root.handlers[0].formatter)
        root.handlers = [file]


@signals.celeryd_init.connect
@signals.beat_init.connect
def _refuse_unsafe_settings(**kwargs: Any) -> None:
    _set_up_django()
    try:
        safety.require([safety.TAG])
    except CommandError as error:
        # Celery would log any other exception and carry on.
        sys.exit(str(error))


def _set_up_django() -> None:
    # A second time would undo the logging.
    if not apps.ready:
        django.setup()
