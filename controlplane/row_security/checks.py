"""What must hold before a server or a worker starts."""

from typing import Any

from django.core import checks
from django.db import connection

from controlplane.row_security.policies import tenant_tables


def check_role(**kwargs: Any) -> list[checks.CheckMessage]:
    if connection.vendor != "postgresql":
        return []
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT rolname FROM pg_roles WHERE (rolsuper OR rolbypassrls) "
            "AND pg_has_role(session_user, oid, 'MEMBER') ORDER BY rolname <> session_user"
        )
        if not (row := cursor.fetchone()):
            return []
    return [
        checks.Error(
            f"DATABASE_URL's role can bypass row-level security, as {row[0]}. Use a role that "
            "owns the database and has neither SUPERUSER nor BYPASSRLS. docs/storage.md says how "
            "to hand an existing database over.",
            id="controlplane.E101",
        )
    ]


def check_tables(**kwargs: Any) -> list[checks.CheckMessage]:
    if connection.vendor != "postgresql":
        return []
    if not (bare := [table.name for table in tenant_tables() if not table.is_protected]):
        return []
    return [
        checks.Error(
            f"These tables lack row-level security: {', '.join(bare)}. "
            "Run `checkrein-server migrate`.",
            id="controlplane.E102",
        )
    ]
