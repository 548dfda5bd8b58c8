"""Keeps a forced policy on every tenant table. It follows each `migrate`, so none is forgotten."""

from collections.abc import Iterator
from typing import NamedTuple

from django.apps import apps
from django.core.management import CommandError
from django.db import OperationalError, connection, transaction
from psycopg.errors import DeadlockDetected, LockNotAvailable

from controlplane.row_security.statements import CURRENT_CREDENTIAL, CURRENT_ORG
from controlplane.tenancy import TenantModel

IS_OURS = f"org_id = {CURRENT_ORG}"
_LOCK_ATTEMPTS, _LOCK_MS = 15, 2000


class Table(NamedTuple):
    name: str
    is_forced: bool
    is_partition: bool
    columns: list[str]
    policies: list[str]

    @property
    def is_protected(self) -> bool:
        # A partition is read through its parent. With no policy, it shows nothing by itself.
        return self.is_forced and (self.is_partition or "tenant" in self.policies)


def tables() -> list[Table]:
    """Every table in the schema."""
    with connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT relname, relrowsecurity AND relforcerowsecurity, relispartition,
                array(SELECT attname::text FROM pg_attribute WHERE attrelid = pg_class.oid),
                array(SELECT polname::text FROM pg_policy WHERE polrelid = pg_class.oid)
            FROM pg_class
            WHERE relkind IN ('r', 'p') AND relnamespace = current_schema()::regnamespace
            ORDER BY relname
            """
        )
        return [Table(*row) for row in cursor.fetchall()]


def tenant_tables() -> list[Table]:
    ours = {model._meta.db_table for model in apps.get_models() if issubclass(model, TenantModel)}
    return [
        table
        for table in tables()
        if table.name in ours or (table.is_partition and table.name.rpartition("_")[0] in ours)
    ]


def force(table: str) -> str:
    return f'ALTER TABLE "{table}" ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY'


def install() -> None:
    """Changes, and so locks, only the tables that lack something."""
    for table in tenant_tables():
        if statements := list(_missing(table)):
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute(";".join(statements))


def lift() -> None:
    """For migrations, which must see every organisation's rows. `install` undoes it."""
    forced = [table for table in tenant_tables() if table.is_forced and not table.is_partition]
    changes = "".join(f'ALTER TABLE "{each.name}" NO FORCE ROW LEVEL SECURITY;' for each in forced)
    # Requests queue behind these locks and may deadlock with them, so give way and try again.
    for _ in range(_LOCK_ATTEMPTS):
        try:
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute(f"SET LOCAL lock_timeout = '{_LOCK_MS}ms'; {changes}")
                cursor.execute("SET LOCAL lock_timeout = DEFAULT")
        except OperationalError as error:
            if not isinstance(error.__cause__, LockNotAvailable | DeadlockDetected):
                raise
        else:
            return
    raise CommandError(
        "Nothing was migrated, because a long query or a backup holds a table. "
        "Try again when it has ended."
    )


def _missing(table: Table) -> Iterator[str]:
    if not table.is_forced:
        yield force(table.name)
    wanted = {} if table.is_partition else {"tenant": f"USING ({IS_OURS})"}
    # What `unscoped_credential_lookup` reads before the tenant is known.
    if "secret_hash" in table.columns:
        wanted["credential"] = f"FOR SELECT USING (secret_hash = {CURRENT_CREDENTIAL})"
    elif table.name == apps.get_model("orgs.Membership")._meta.db_table:
        wanted["credential"] = f"FOR SELECT USING (user_id::text = {CURRENT_CREDENTIAL})"
    for name, terms in wanted.items():
        if name not in table.policies:
            yield f'CREATE POLICY {name} ON "{table.name}" {terms}'
