from typing import Any

from celery.signals import worker_init
from django.apps import AppConfig, apps
from django.core import checks
from django.core.management import call_command
from django.db import connection
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate, pre_migrate

from controlplane import safety


class ControlPlaneConfig(AppConfig):
    name = "controlplane"

    def ready(self) -> None:
        from controlplane.rates.admission import door
        from controlplane.row_security.checks import check_role, check_tables
        from controlplane.row_security.statements import prepare_connection

        # Now, so that a bad limit stops the start.
        door()
        connection_created.connect(prepare_connection)
        # Only an app with models is sent these.
        orgs = apps.get_app_config("orgs")
        pre_migrate.connect(_before_migrating, sender=orgs)
        post_migrate.connect(_after_migrating, sender=orgs)
        worker_init.connect(_before_working)
        for check in check_role, check_tables:
            checks.register(check, "row_security", deploy=True)
        checks.register(safety.check_keys, safety.TAG, deploy=True)


def _before_migrating(plan: list[Any], **kwargs: Any) -> None:
    from controlplane.row_security import policies

    if plan and connection.vendor == "postgresql":
        policies.lift()


def _after_migrating(**kwargs: Any) -> None:
    from controlplane.row_security import policies

    call_command("createcachetable", verbosity=0)
    if connection.vendor == "postgresql":
        policies.install()


def _before_working(**kwargs: Any) -> None:
    from controlplane.row_security.checks import check_role

    problems = check_role()
    connection.close()
    if problems:
        # Celery would only log an ordinary exception.
        raise SystemExit(problems[0].msg)
