"""Work that requests ask for often, and that a thread does for all of them now and then."""

import logging
import time
from collections.abc import Callable
from threading import Event, Lock, Thread

logger = logging.getLogger(__name__)


class Pacer:
    """After every `wake`, a run of `work` begins: at once, or `seconds` after the last ended."""

    def __init__(self, name: str, work: Callable[[], None], *, seconds: float) -> None:
        self._name, self._work, self._seconds = name, work, seconds
        self._woken, self._lock = Event(), Lock()
        self._thread: Thread | None = None

    def wake(self) -> None:
        if self._woken.is_set() and self._thread and self._thread.is_alive():
            return
        with self._lock:
            # Started on demand, since a thread does not cross a fork.
            if not (self._thread and self._thread.is_alive()):
                self._woken = Event()
                self._thread = Thread(target=self._keep, name=self._name, daemon=True)
                self._thread.start()
            self._woken.set()

    def _keep(self) -> None:
        while self._woken.wait():
            self._woken.clear()
            try:
                self._work()
            except Exception:
                logger.exception("%s failed.", self._name)
            time.sleep(self._seconds)
