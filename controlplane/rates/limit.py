"""One process's counts. Nothing here waits on anything but a brief lock."""

import math
import time
from collections import Counter, OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from controlplane.errors import TooFast

MINUTE = 60
# So that nobody is shut out for more than about a minute, whatever they sent.
MOST_OWED = 2 * MINUTE
MOST_KEYS = 50_000
# A device polls before it uploads. With room for one request alone, it would never upload.
_ROOM_ON_RETURN = 10
_ROUNDING = 1e-6


class Limit:
    """Each key may spend `per_minute` at once, and earns that back in a minute. 0 is no limit.

    What a key has spent is kept as the seconds that it owes, which the clock pays off.
    """

    def __init__(self, name: str, per_minute: int, refusal: str) -> None:
        self.name, self.per_minute, self._refusal = name, per_minute, refusal
        # When each key will owe nothing. The one that was seen longest ago comes first.
        self._clear_at: OrderedDict[str, float] = OrderedDict()
        self._unshared: dict[str, float] = {}
        self._lock = Lock()

    def __len__(self) -> int:
        return len(self._clear_at)

    def check(self, key: str) -> None:
        """Raises `TooFast` unless there is room for one more. A refusal costs the key nothing."""
        if not self.per_minute:
            return
        with self._lock:
            if key not in self._clear_at:
                return
            self._clear_at.move_to_end(key)
            owed = self._clear_at[key] - time.monotonic()
        each = MINUTE / self.per_minute
        if owed + each > MINUTE + _ROUNDING:
            wait = owed - MINUTE + each * min(_ROOM_ON_RETURN, self.per_minute)
            detail = self._refusal.format(f"{self.per_minute:,}")
            raise TooFast(detail, retry_after=min(math.ceil(wait), MINUTE))

    def charge(self, key: str, count: int = 1) -> None:
        """It may overdraw, so that a batch which is larger than the limit still gets through."""
        if not self.per_minute:
            return
        seconds = count * MINUTE / self.per_minute
        with self._lock:
            now = time.monotonic()
            self._owe(key, max(self._clear_at.get(key, now) - now, 0) + seconds, now)
            self._unshared[key] = self._unshared.get(key, 0) + seconds

    def take_unshared(self) -> dict[str, float]:
        """The seconds that each key has run up since the last call."""
        with self._lock:
            taken, self._unshared = self._unshared, {}
        return taken

    def learn(self, key: str, owed_to_all: float) -> None:
        """It never lowers a debt, since a Redis that has restarted knows less than we do."""
        with self._lock:
            now = time.monotonic()
            owed = owed_to_all + self._unshared.get(key, 0)
            self._owe(key, max(owed, self._clear_at.get(key, now) - now), now)

    def _owe(self, key: str, seconds: float, now: float) -> None:
        self._clear_at[key] = now + min(seconds, MOST_OWED)
        self._clear_at.move_to_end(key)
        if len(self._clear_at) > MOST_KEYS:
            forgotten, _ = self._clear_at.popitem(last=False)
            self._unshared.pop(forgotten, None)


class Slots:
    """Each key may have `most` things in progress. 0 is no limit."""

    def __init__(self, most: int, refusal: str) -> None:
        self.most, self._refusal = most, refusal
        self._held, self._lock = Counter[str](), Lock()

    @contextmanager
    def hold(self, key: str) -> Iterator[None]:
        # It refuses, since waiting would hold the very thread that is to be kept free.
        with self._lock:
            if 0 < self.most <= self._held[key]:
                raise TooFast(self._refusal, retry_after=1)
            self._held[key] += 1
        try:
            yield
        finally:
            with self._lock:
                self._held[key] -= 1
                if not self._held[key]:
                    del self._held[key]
