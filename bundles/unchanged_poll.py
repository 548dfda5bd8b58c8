"""Answers nearly every poll with one read, and neither a write nor the ORM."""

from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import Any

from django.db import InterfaceError, OperationalError, connection, models
from django.db.models import F
from django.utils import timezone

from bundles.assignments import FACTS, RENEW_AFTER, etag
from controlplane.fleet.models import Device
from controlplane.row_security.statements import CREDENTIAL, org_of_secret

# PostgreSQL keeps a function's plans. Planning this join would take ten times as long as running it.
_FUNCTION = "checkrein_unchanged_poll"
_HASH, _SEQUENCE, _SINCE = object(), object(), object()


def held_assignment(secret_hash: str, sequence: int, etags: Collection[str]) -> tuple[str, str] | None:
    """The organisation's id and the ETag, if the device holds the assignment that it should."""
    since = connection.ops.adapt_datetimefield_value(timezone.now() - RENEW_AFTER)
    given = {_HASH: secret_hash, _SEQUENCE: sequence, _SINCE: since}
    if connection.vendor == "postgresql":
        query, params = f"SELECT * FROM {_FUNCTION}(%s, %s, %s)", list(given.values())
    else:
        query, params = _query()[0], [given.get(param, param) for param in _query()[1]]
    # The read itself will show whether the connection is alive.
    connection.health_check_done = True
    try:
        with connection.cursor() as cursor:
            cursor.execute(query, params)
            row = cursor.fetchone()
    except (OperationalError, InterfaceError):
        connection.close()
        return None
    return (str(row[0]), tag) if row and (tag := etag(row[1])) in etags else None
