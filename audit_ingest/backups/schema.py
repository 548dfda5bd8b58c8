"""The tables as some set of migrations leaves them, which may be an earlier release's."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from django.apps import apps
from django.core.management import CommandError
from django.db import connection
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

EVENT, ORGANISATION = "audit_ingest.Event", "orgs.Organisation"


class Schema:
    def __init__(self, migrations: Iterable[Sequence[str]], *, of: str) -> None:
        self.migrations = {(app, name) for app, name in migrations}
        known = set(_loader().graph.nodes)
        if later := self.migrations - known:
            raise CommandError(
                f"{of} is from a later release: it has migration {'.'.join(min(later))}. "
                "Upgrade Checkrein first."
            )
        self.is_current = self.migrations == known
        registry = apps if self.is_current else _loader().project_state(list(self.migrations)).apps
        self.models: dict[str, Any] = {
            model._meta.label: model
            for model in registry.get_models(include_auto_created=True)
            if model._meta.managed and not model._meta.proxy
        }

    @classmethod
    def of_database(cls) -> "Schema":
        return cls(MigrationRecorder(connection).applied_migrations(), of="The database")

    @classmethod
    def current(cls) -> "Schema":
        return cls(_loader().graph.nodes, of="")

    @property
    def shared(self) -> list[Any]:
        return [model for model in self.models.values() if not _belongs_to_org(model)]

    @property
    def per_org(self) -> list[Any]:
        return [model for model in self.models.values() if _belongs_to_org(model)]

    @property
    def tables(self) -> set[str]:
        return {model._meta.db_table for model in self.models.values()}

    def create(self) -> None:
        """In a database that has no tables."""
        executor = MigrationExecutor(connection)
        every = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
        executor.migrate([], plan=[step for step in every if self._has(step[0])])

    def _has(self, migration: Migration) -> bool:
        return (migration.app_label, migration.name) in self.migrations


def stored_fields(model: Any) -> list[Any]:
    return [field for field in model._meta.local_concrete_fields if not field.generated]


def _belongs_to_org(model: Any) -> bool:
    """By its column, since a migration's models do not remember their base classes."""
    return any(field.attname == "org_id" and not field.null for field in stored_fields(model))


@cache
def _loader() -> MigrationLoader:
    return MigrationLoader(None)
