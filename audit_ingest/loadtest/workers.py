"""The processes of one run: `serve` and Celery, apart from the installation's own."""

import os
import re
import select
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from celery.signals import worker_ready
from django.conf import settings
from django.core.management import execute_from_command_line

from audit_ingest.loadtest.wire import LoadError
from controlplane.celery import app

# Not 0, which is off: counting requests is part of what a request costs.
_LIMITS = "DEVICE_RATE", "ORG_RATE", "EVENT_RATE", "API_RATE", "ENROLL_RATE", "ORG_UPLOADS"
_RATES = {f"CHECKREIN_{name}": str(10**9) for name in _LIMITS}
_START_SECONDS = 120
_STOP_SECONDS = 15
_LOG_BYTES = 3000


@contextmanager
def web_workers(count: int, *, queue: str) -> Iterator[int]:
    """Yields their port, on loopback."""
    serve = "serve", "--port", "0", "--workers", str(count), "--no-setup-link"
    with _process("The web workers", rb"127\.0\.0\.1:(\d+)", queue, *serve) as announced:
        yield int(announced[1])


@contextmanager
def celery_worker(*, queue: str) -> Iterator[None]:
    alone = "--pool", "solo", "--without-mingle", "--without-gossip", "--without-heartbeat"
    with _process("The Celery worker", b"ready", queue, "--quiet", "worker", *alone):
        yield


@contextmanager
def _process(name: str, ready: bytes, *arguments: str) -> Iterator[re.Match[bytes]]:
    with tempfile.TemporaryFile("a+b") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *arguments],
            env=os.environ | _RATES,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            # Out of Ctrl-C's reach, so that they are stopped in their turn.
            start_new_session=True,
        )
        try:
            if not (announced := re.search(ready, _first_line(process))):
                raise LoadError(f"{name} did not start.")
            yield announced
        except LoadError as error:
            log.seek(max(log.seek(0, os.SEEK_END) - _LOG_BYTES, 0))
            raise LoadError(f"{error}\n{log.read().decode(errors='replace')}".strip()) from error
        finally:
            _stop(process)


def _first_line(process: subprocess.Popen[bytes]) -> bytes:
    assert process.stdout
    is_there = select.select([process.stdout], [], [], _START_SECONDS)[0]
    return process.stdout.readline() if is_there else b""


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


def _main(queue: str, *arguments: str) -> None:
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    # That work is for every organisation, and belongs to the installation's own processes.
    settings.CELERY_BEAT_SCHEDULE = {}
    app.conf.update(task_default_queue=queue, worker_enable_remote_control=False)
    if "worker" in arguments:
        worker_ready.connect(lambda **_: os.write(1, b"ready\n"), weak=False)
        app.start(list(arguments))
    else:
        execute_from_command_line(["checkrein-server", *arguments])


if __name__ == "__main__":
    _main(*sys.argv[1:])
