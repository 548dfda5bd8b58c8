"""Lets a search use the inverted indexes, which PostgreSQL will not do under a row policy.

The view holds the tenant's filter itself, and belongs to `pg_database_owner`, to which no filter
applies. The server's role is a member of that role, so a restrictive policy holds it back again.
"""

from datetime import datetime
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db import connection, transaction
from django.db.models import QuerySet

from audit_ingest.models import Event
from audit_ingest.store.partitions import TABLE
from controlplane.row_security.policies import IS_OURS

VIEW = f"{TABLE}_search"


def newest_places(rows: QuerySet[Event], limit: int) -> list[tuple[datetime, UUID]]:
    try:
        query, params = rows.values_list("ts", "id").query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        # The view takes the table's name. OFFSET keeps the planner from walking the time index.
        cursor.execute(
            f"WITH {TABLE} AS NOT MATERIALIZED (SELECT * FROM {VIEW}) "
            f"SELECT * FROM ({query} OFFSET 0) AS found ORDER BY 1 DESC, 2 DESC LIMIT %s",
            [*params, limit],
        )
        return list(cursor.fetchall())


def install() -> None:
    """Where the role does not own the database, the view is its own: as safe, but slow."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT to_regclass(%(table)s) IS NOT NULL,
                pg_has_role('pg_database_owner', 'MEMBER'),
                EXISTS (SELECT FROM pg_views
                    WHERE viewname = %(view)s AND viewowner = 'pg_database_owner'),
                (SELECT count(*) = 2 FROM pg_policies WHERE tablename = %(table)s AND
                    (policyname = 'search' OR policyname = 'server' AND roles = ARRAY[owner])),
                quote_ident(owner)
            FROM pg_database, pg_get_userbyid(datdba) AS owner WHERE datname = current_database()
            """,
            {"table": TABLE, "view": VIEW},
        )
        has_table, owns_database, has_view, has_policies, owner = cursor.fetchone()
        if not has_table or (has_view and has_policies):
            return
        remove()
        cursor.execute(f"CREATE VIEW {VIEW} AS SELECT * FROM {TABLE} WHERE {IS_OURS}")
        if owns_database:
            cursor.execute(
                f"""
                CREATE POLICY server ON {TABLE} AS RESTRICTIVE TO {owner} USING ({IS_OURS});
                CREATE POLICY search ON {TABLE} FOR SELECT TO pg_database_owner USING (true);
                GRANT SELECT ON {TABLE} TO pg_database_owner;
                ALTER VIEW {VIEW} OWNER TO pg_database_owner
                """
            )


def remove() -> None:
    """For migrations, which could not change a column that a view names."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"DROP VIEW IF EXISTS {VIEW}; DROP POLICY IF EXISTS search ON {TABLE};"
            f"DROP POLICY IF EXISTS server ON {TABLE}"
        )
