"""Tells the database, with each statement, whose rows it may touch.

The setting travels in the statement's own message and ends with its transaction. So it costs no
round trip, a rollback cannot undo it, and a pooled connection cannot pass it on.
"""

import re
from typing import Any, Self

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.postgresql.base import Cursor  # type: ignore[attr-defined]
from psycopg import sql

from controlplane.tenancy import Lookup, current_entitlement

ORG, CREDENTIAL = "checkrein.org", "checkrein.credential"
CURRENT_ORG = f"(SELECT nullif(current_setting('{ORG}', true), '')::uuid)"
CURRENT_CREDENTIAL = f"(SELECT current_setting('{CREDENTIAL}', true))"

# Some other statements must come alone, and ROLLBACK must work in a failed transaction.
_TOUCHES_ROWS = re.compile(r"[\s(]*(?:SELECT|INSERT|UPDATE|DELETE|WITH|EXPLAIN)\b", re.IGNORECASE)


class TenantCursor(Cursor):  # type: ignore[misc]
    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        if not (isinstance(query, str) and _TOUCHES_ROWS.match(query)):
            return super().execute(query, params, **options)  # type: ignore[no-any-return]
        settings = _settings()
        super().execute(";".join([*settings, query]), params, **options)
        for _ in settings:
            self.nextset()
        return self


def prepare_connection(connection: BaseDatabaseWrapper, **kwargs: object) -> None:
    if connection.vendor == "postgresql":
        # Compiling takes longer than any of our queries does.
        connection.connection.execute("SET jit = off")
        connection.connection.cursor_factory = TenantCursor


def org_of_secret(table: str, secret_hash: str) -> str:
    """A call that enters the organisation whose row has the hash. `secret_hash` is SQL."""
    found = f'SELECT org_id::text FROM "{table}" WHERE secret_hash = {secret_hash}'
    return f"set_config('{ORG}', coalesce(({found}), ''), true)"


def _settings() -> list[str]:
    entitled = current_entitlement()
    if not isinstance(entitled, Lookup):
        org_id = entitled.id if entitled else ""
        return [f"SET LOCAL {ORG} = '{org_id}'", f"SET LOCAL {CREDENTIAL} = ''"]
    credential = sql.quote(entitled.credential)
    settings = [f"SET LOCAL {ORG} = ''", f"SET LOCAL {CREDENTIAL} = {credential}"]
    if entitled.table:
        # So that the rows which are joined to the credential's can be seen.
        settings.append(f"SELECT {org_of_secret(entitled.table, credential)}")
    return settings
