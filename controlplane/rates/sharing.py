"""Adds this process's counts to everyone's in Redis, and learns the sums.

A thread does it, so no request waits on Redis. While Redis is away, each process limits alone.
"""

import logging
from collections.abc import Sequence
from itertools import islice
from typing import cast

import redis
from django.conf import settings
from redis.backoff import NoBackoff
from redis.retry import Retry

from controlplane.pacing import Pacer
from controlplane.rates.limit import MOST_OWED, Limit

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN = 0.25
_KEYS_A_CALL = 500
# As `Limit.charge`, in microseconds, by Redis's clock so that the instances' need not agree.
_CHARGE = f"""
local time = redis.call('TIME')
local now, debts = time[1] * 1e6 + time[2], {{}}
for n, key in ipairs(KEYS) do
    local owed = math.max((tonumber(redis.call('GET', key)) or 0) - now, 0)
    debts[n] = math.min(owed + ARGV[n], {MOST_OWED}e6)
    local clear_at = string.format('%.0f', now + debts[n])
    redis.call('SET', key, clear_at, 'PX', math.floor(debts[n] / 1000) + 1)
end
return debts
"""


class Sharer:
    def __init__(self, limits: Sequence[Limit]) -> None:
        self._limits = limits
        self._clients: dict[str, redis.Redis] = {}
        self._is_failing = False
        self._pacer = Pacer("checkrein-rates", self.share, seconds=_SECONDS_BETWEEN)

    def share_soon(self) -> None:
        if settings.REDIS_URL:
            self._pacer.wake()

    def share(self) -> None:
        if not (url := settings.REDIS_URL):
            return
        # Not kept if Redis fails: charged all at once on its return, they would refuse everyone.
        spent = (
            (limit, key, seconds)
            for limit, unshared in [(limit, limit.take_unshared()) for limit in self._limits]
            for key, seconds in unshared.items()
        )
        try:
            while some := list(islice(spent, _KEYS_A_CALL)):
                self._exchange(self._client(url), some)
                self._is_failing = False
        except (OSError, ValueError, redis.RedisError) as error:
            if not self._is_failing:
                logger.warning("Until Redis answers, each process limits rates alone (%s).", error)
            self._is_failing = True

    def _exchange(self, client: redis.Redis, spent: list[tuple[Limit, str, float]]) -> None:
        names = [f"checkrein:rate:{limit.name}:{key}" for limit, key, _ in spent]
        costs = [round(seconds * 1e6) for *_, seconds in spent]
        debts = cast(list[int], client.eval(_CHARGE, len(names), *names, *costs))
        for (limit, key, _), owed in zip(spent, debts, strict=True):
            limit.learn(key, owed / 1e6)

    def _client(self, url: str) -> redis.Redis:
        if url not in self._clients:
            # No retry, which could charge twice.
            self._clients[url] = redis.Redis.from_url(
                url, socket_connect_timeout=1, socket_timeout=1, retry=Retry(NoBackoff(), 0)
            )
        return self._clients[url]
