"""Answers nearly every poll with one read, and neither a write nor the ORM.

Whatever it does not recognise goes on to the view, which gives the same answer more slowly.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.core.exceptions import ValidationError
from django.db import Error, connection, models
from django.db.models.expressions import RawSQL
from django.http import HttpRequest, HttpResponseBase, HttpResponseNotModified
from django.utils import timezone
from psycopg import sql

from bundles.assignments import FACTS, RENEW_AFTER, etag
from bundles.device_views import POLL_INTERVALS, held_etags, held_number
from controlplane.credentials import bearer, hash_secret
from controlplane.fleet.models import Device
from controlplane.row_security.statements import CREDENTIAL, ORG, org_of_secret

Handler = Callable[[HttpRequest], HttpResponseBase]

_ROUTE = "device/v1/assignment"
# PostgreSQL keeps a function's plans. Planning this join takes far longer than running it.
_FUNCTION = "checkrein_unchanged_poll"
_ARGUMENTS = _HASH, _SEQUENCE, _SINCE = "$1", "$2", "$3"


def answer_unchanged_polls(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path_info != f"/{_ROUTE}" or not (tag := _still_current(request)):
            return get_response(request)
        response = HttpResponseNotModified(
            headers={
                "ETag": tag,
                "Cache-Control": "private, no-cache",
                "Checkrein-Poll": POLL_INTERVALS,
            }
        )
        response.route = _ROUTE  # type: ignore[attr-defined]
        return response

    return middleware


def install() -> None:
    query, params = _query()
    body = query % tuple(param if param in _ARGUMENTS else sql.quote(param) for param in params)
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            CREATE OR REPLACE FUNCTION {_FUNCTION}(text, bigint, timestamptz)
            RETURNS SETOF text LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $body$
            BEGIN
                PERFORM set_config('{ORG}', '', true), set_config('{CREDENTIAL}', {_HASH}, true);
                PERFORM {org_of_secret(Device._meta.db_table, _HASH)};
                RETURN QUERY {body};
            END $body$
            """
        )


def _still_current(request: HttpRequest) -> str | None:
    """The ETag, if the device holds the assignment that it should."""
    if request.method != "GET" or not (tags := held_etags(request)):
        return None
    try:
        held_number(request, "Checkrein-Root")
        sequence = held_number(request, "Checkrein-Sequence")
        envelope = _current_envelope(hash_secret(bearer(request)), sequence)
    except (ValidationError, Error):
        return None
    return tag if envelope and (tag := etag(envelope)) in tags else None


def _current_envelope(secret_hash: str, sequence: int) -> str | None:
    since = connection.ops.adapt_datetimefield_value(timezone.now() - RENEW_AFTER)
    given = {_HASH: secret_hash, _SEQUENCE: sequence, _SINCE: since}
    if connection.vendor == "postgresql":
        query, params = f"SELECT {_FUNCTION}(%s, %s, %s)", list(given.values())
    else:
        query, params = _query()[0], [given.get(param, param) for param in _query()[1]]
    with connection.cursor() as cursor:
        cursor.execute(query, params)
        row = cursor.fetchone()
    return str(row[0]) if row else None


@cache
def _query() -> tuple[str, tuple[Any, ...]]:
    # A credential's lookup: the token's hash is what names the tenant.
    devices = models.QuerySet(Device).filter(
        secret_hash=RawSQL("%s", [_HASH]),
        revoked_at=None,
        assignment__sequence__gte=RawSQL("%s", [_SEQUENCE]),
        assignment__issued_at__gt=RawSQL("%s", [_SINCE]),
    )
    rows = devices.alias(facts=FACTS).filter(assignment__facts=models.F("facts"))
    return rows.values_list("assignment__envelope").query.sql_with_params()
