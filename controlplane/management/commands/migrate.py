from typing import Any

from django.core.management import CommandError
from django.core.management.commands import migrate
from django.db import connection, transaction

from controlplane.row_security.checks import check_role


class Command(migrate.Command):
    """Row-level security is lifted while migrations run. On PostgreSQL they are therefore one
    transaction: no other instance sees it lifted, and a failure cannot leave it so."""

    def handle(self, *args: Any, **options: Any) -> None:
        if connection.vendor != "postgresql":
            super().handle(*args, **options)
            return
        if problems := check_role():
            raise CommandError(problems[0].msg)
        with transaction.atomic():
            with connection.cursor() as cursor:
                # A table with checks still to come cannot be altered.
                cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
            super().handle(*args, **options)
