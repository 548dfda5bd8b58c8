"""A live server as its operator has it: flags, a log to read, and the other commands."""

import io
import json
import os
import secrets
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.core.management import call_command

from agent_client.sync.enrollment import enroll
from tests.support.live import SERVER, LiveServer

needs_postgres = pytest.mark.skipif(not os.environ.get("DATABASE_URL"), reason="needs DATABASE_URL")


def random_keys():
    names = "SECRET_KEY", "KEY_ENCRYPTION_KEY", "METRICS_TOKEN"
    return {f"CHECKREIN_{name}": secrets.token_hex(32) for name in names}


def run(*arguments):
    """A command in the test's process, which spares starting Django."""
    call_command(*map(str, arguments), stdout=(output := io.StringIO()))
    return output.getvalue()


class Installation(LiveServer):
    def __init__(self, folder, *flags, **variables):
        folder.mkdir(exist_ok=True)
        super().__init__(folder, TMPDIR=str(folder), **variables)
        self.flags, self.log, self.data = flags, folder / "log", folder / "data"

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [SERVER, "serve", "--port", str(self.port), *self.flags],
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )
        first = self.process.stdout.readline()
        assert first, self.log.read_text()
        self.url = first.split()[-1]
        self.port = urlsplit(self.url).port

    def stop(self):
        if self.process and self.process.returncode is not None:
            self.process.stdout.close()
            self.process = None
        super().stop()

    def workers(self):
        pid = self.process.pid
        return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))

    def run(self, *arguments, status=0, **variables):
        result = subprocess.run(
            [SERVER, *map(str, arguments)],
            env=self.environment | variables,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert result.returncode == status, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result

    def connect(self):
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=60))

    def get(self, path, **headers):
        with self.connect() as connection:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            response.text = response.read().decode()
        return response

    def logged(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


def enrolled(org, laptop):
    """The laptop, which from now on syncs only when told."""
    laptop.in_process = True
    enroll(laptop.home, key=org.key, url=org.server.url, force=False)
    return laptop
