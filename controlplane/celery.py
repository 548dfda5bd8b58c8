"""The Celery application: `celery -A controlplane worker`."""

import logging
import os
import sys
from typing import Any

import django
from celery import Celery, signals
from django.core.management import CommandError

from controlplane import safety

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "controlplane.settings")

app = Celery("checkrein")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@signals.setup_logging.connect
def _keep_our_logging(loglevel: int | None = None, **kwargs: Any) -> None:
    """With a receiver here, Celery leaves the handlers that Django's settings made."""
    logging.captureWarnings(True)
    if loglevel and loglevel < logging.WARNING:
        logging.getLogger().setLevel(loglevel)


@signals.celeryd_init.connect
@signals.beat_init.connect
def _refuse_unsafe_settings(**kwargs: Any) -> None:
    django.setup()
    try:
        safety.require([safety.TAG])
    except CommandError as error:
        # Celery would log any other exception and carry on.
        sys.exit(str(error))
