"""Keeps requests civil while the database is away, and brief once it is back."""

import logging
import select
import time
from collections.abc import Callable
from threading import Lock

from django.db import DEFAULT_DB_ALIAS, InterfaceError, OperationalError, connections
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from psycopg.errors import ConnectionTimeout

logger = logging.getLogger(__name__)

RETRY_AFTER = {"Retry-After": "5"}
_SECONDS_BETWEEN_LOGS = 10
# What a standby says to a write, in the middle of a failover.
_READ_ONLY = "25006"
_DETAIL = "The server cannot use its database just now. Try again shortly."


class DatabaseOutages:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self.next_log = 0.0
        self.is_unreachable, self.trying = False, Lock()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        _trust_quiet_connection()
        if not self.is_unreachable:
            return self.get_response(request)
        # Each attempt to connect now takes seconds. One thread tries, and the rest stay free.
        if not self.trying.acquire(blocking=False):
            return _unavailable(request)
        try:
            return self.get_response(request)
        finally:
            self.is_unreachable = connections[DEFAULT_DB_ALIAS].connection is None
            self.trying.release()

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        is_standby = getattr(error.__cause__, "sqlstate", "") == _READ_ONLY
        if not (is_standby or isinstance(error, OperationalError | InterfaceError)):
            return None
        if isinstance(error.__cause__, ConnectionTimeout):
            self.is_unreachable = True
        if (now := time.monotonic()) >= self.next_log:
            self.next_log = now + _SECONDS_BETWEEN_LOGS
            logger.error("The database failed, so requests get 503.", exc_info=error)
        return _unavailable(request)


def _unavailable(request: HttpRequest) -> HttpResponse:
    headers = RETRY_AFTER | {"Cache-Control": "no-store"}
    if request.path.startswith(("/api/", "/device/")):
        return JsonResponse({"code": "unavailable", "detail": _DETAIL}, status=503, headers=headers)
    return HttpResponse(_DETAIL, "text/plain; charset=utf-8", status=503, headers=headers)


def _trust_quiet_connection() -> None:
    """Spares each request Django's `SELECT 1`, unless there is a reason for it.

    An idle connection has nothing to read until the other end closes it.
    """
    database = connections[DEFAULT_DB_ALIAS]
    if database.vendor == "postgresql" and database.connection and not database.connection.closed:
        waiting = select.poll()
        waiting.register(database.connection.fileno(), select.POLLIN)
        if not waiting.poll(0):
            database.health_check_done = True  # type: ignore[attr-defined]
