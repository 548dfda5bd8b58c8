"""Web workers for one run: `serve`, with no setup link, scheduled work or rate limits."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.core.management import execute_from_command_line

from audit_ingest.loadtest.wire import LoadError

_RATE_LIMITS = ("DEVICE", "ORG", "EVENT", "API")
_STOP_SECONDS = 15
_LOG_BYTES = 3000


@contextmanager
def web_workers(count: int) -> Iterator[int]:
    """Yields their port, on loopback."""
    variables = os.environ | {f"CHECKREIN_{name}_RATE": "0" for name in _RATE_LIMITS}
    serve = ["serve", "--port", "0", "--workers", str(count), "--no-setup-link"]
    with tempfile.TemporaryFile("a+b") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *serve],
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            # Out of Ctrl-C's reach, so that they are stopped in their turn.
            start_new_session=True,
        )
        try:
            assert process.stdout
            if not (port := re.search(rb"127\.0\.0\.1:(\d+)", process.stdout.readline())):
                raise LoadError("The web workers did not start.")
            yield int(port[1])
        except LoadError as error:
            log.seek(max(log.seek(0, os.SEEK_END) - _LOG_BYTES, 0))
            raise LoadError(f"{error}\n{log.read().decode(errors='replace')}".strip()) from error
        finally:
            _stop(process)


def _stop(process: subprocess.Popen[bytes]) -> None:
    try:
        with suppress(subprocess.TimeoutExpired):
            # Closes their input.
            process.communicate(timeout=_STOP_SECONDS)
    finally:
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _leave_with_parent() -> None:
    """Its end of the pipe closes however it ends, even by `kill -9`."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    # That work is for every organisation, and belongs to the installation's own processes.
    settings.CELERY_BEAT_SCHEDULE = {}
    execute_from_command_line()
