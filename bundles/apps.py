from typing import Any

from django.apps import AppConfig
from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.db.models.signals import post_migrate


class BundlesConfig(AppConfig):
    name = "bundles"

    def ready(self) -> None:
        checks.register(_signing_keys_open, "keys", deploy=True)
        post_migrate.connect(_after_migrating, sender=self)


def _after_migrating(**kwargs: Any) -> None:
    from bundles import unchanged_poll

    # Its text is checked only when it runs, so tables that are yet to come do no harm.
    if connection.vendor == "postgresql":
        unchanged_poll.install()


def _signing_keys_open(**kwargs: Any) -> list[checks.CheckMessage]:
    """`serve` runs this, so that a lost key stops the start and not the first publish."""
    from bundles.keys import check_keys_open
    from controlplane.monitoring.services import database_state

    if database_state() == "unmigrated":
        return []
    try:
        check_keys_open()
    except ImproperlyConfigured as error:
        return [checks.Error(str(error), id="bundles.E001")]
    return []
