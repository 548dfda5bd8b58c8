"""How the database and Redis are, as this process sees them."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import Literal, cast

import redis
from django.conf import settings
from django.db import Error, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

_REDIS_SECONDS = 0.5
# A name lookup has no timeout, so Redis is asked in one thread that callers can walk away from.
_asker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="checkrein-probe")
_asking: dict[str, Future[int]] = {}
_asking_lock = Lock()


def database_state() -> Literal["ok", "unmigrated", "down"]:
    """Migrations that we do not know are fine: during an upgrade, old instances still serve."""
    try:
        applied = MigrationRecorder(connection).applied_migrations()
    except Error:
        return "down"
    return "ok" if _known_migrations().issubset(applied) else "unmigrated"


def redis_state() -> Literal["ok", "down", "unused"]:
    if not settings.REDIS_URL:
        return "unused"
    return "down" if queued_tasks() is None else "ok"


def queued_tasks() -> int | None:
    """None if Redis does not answer soon."""
    url = settings.REDIS_URL
    with _asking_lock:
        if url not in _asking or _asking[url].done():
            _asking[url] = _asker.submit(_queue_length, url)
        answer = _asking[url]
    try:
        return answer.result(timeout=_REDIS_SECONDS)
    except (OSError, ValueError, redis.RedisError):
        return None


def _queue_length(url: str) -> int:
    with redis.Redis.from_url(url, socket_connect_timeout=1, socket_timeout=1) as client:
        return cast(int, client.llen("celery"))


@cache
def _known_migrations() -> frozenset[tuple[str, str]]:
    return frozenset(MigrationLoader(None).graph.nodes)
