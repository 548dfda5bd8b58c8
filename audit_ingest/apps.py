from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.models.signals import post_migrate, pre_migrate


class AuditIngestConfig(AppConfig):
    name = "audit_ingest"

    def ready(self) -> None:
        pre_migrate.connect(_before_migrating, sender=self)
        post_migrate.connect(_after_migrating, sender=self)


def _before_migrating(plan: list[Any], **kwargs: Any) -> None:
    from audit_ingest.store import search_view

    if plan and connection.vendor == "postgresql":
        search_view.remove()


def _after_migrating(**kwargs: Any) -> None:
    from audit_ingest.store import search_view

    if connection.vendor == "postgresql":
        search_view.install()
