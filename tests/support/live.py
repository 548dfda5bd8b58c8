"""The real server as a process, on PostgreSQL if DATABASE_URL is set and else on SQLite."""

import atexit
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import urllib.request
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

SERVER = str(Path(sys.executable).with_name("checkrein-server"))


class LiveServer:
    def __init__(self, folder, **variables):
        self.environment = {
            "HOME": str(folder),
            "CHECKREIN_DATA": str(folder / "data"),
            **variables,
        }
        self.port, self.process, self.setup_url = 0, None, ""

    def start(self):
        command = [SERVER, "serve", "--port", str(self.port)]
        self.process = subprocess.Popen(
            command, env=self.environment, stdout=subprocess.PIPE, text=True, start_new_session=True
        )
        self.url = self.process.stdout.readline().split()[-1]
        if not self.port:
            self.setup_url = next(line.strip() for line in self.process.stdout if "/setup/" in line)
        self.port = urlsplit(self.url).port

    def stop(self):
        """Abruptly, as a power cut would."""
        if self.process:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.communicate()
        self.process = None

    def create_org(self, name="Example"):
        command = [SERVER, "create_org", name, "--email", "owner@example.com", "--json"]
        made = json.loads(subprocess.check_output(command, env=self.environment))
        return LiveOrg(self, made["admin_token"], made["enrollment_key"])


@dataclass
class LiveOrg:
    server: LiveServer
    token: str
    key: str

    def api(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.server.url}/api/v1/{path}", data, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.loads(reply.read() or "null")

    def publish(self, source):
        return self.api("policies/default/publish", {"source": source})

    def enroll(self, laptop, host="claude-code", url=""):
        return laptop.cli(
            "install", host, "--api-key", self.key, "--server", url or self.server.url
        )

    def device(self, laptop):
        return self.api(f"devices/{json.loads(laptop.home.device.read_text())['id']}")

    def events(self, laptop, query=""):
        device = self.device(laptop)["id"]
        return self.api(f"audit/events?device={device}&limit=200&{query}")["results"]


@contextmanager
def new_database(template="template1"):
    if not (url := os.environ.get("DATABASE_URL")):
        yield {}
        return
    name = f"live_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield {"DATABASE_URL": urlsplit(url)._replace(path=name).geturl()}
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def migrated_database(folder):
    """A copy of one that has its tables, which is quicker. SQLite's goes in `folder/data`."""
    if os.environ.get("DATABASE_URL"):
        with new_database(_migrated(embedded=False)) as variables:
            yield variables
    else:
        copy_migrated_sqlite(folder / "data")
        yield {}


def copy_migrated_sqlite(data):
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.copy(_migrated(embedded=True), data)


@cache
def _migrated(*, embedded):
    """The path of SQLite's file, or the name of PostgreSQL's database."""
    atexit.register((stack := ExitStack()).close)
    data = stack.enter_context(tempfile.TemporaryDirectory())
    variables = {} if embedded else stack.enter_context(new_database())
    environment = {"HOME": data, "CHECKREIN_DATA": data, **variables}
    subprocess.run([SERVER, "migrate", "--verbosity", "0"], env=environment, check=True)
    return f"{data}/checkrein.sqlite3" if embedded else urlsplit(variables["DATABASE_URL"]).path[1:]


@contextmanager
def running_server(folder, *, is_migrated=True):
    with migrated_database(folder) if is_migrated else new_database() as variables:
        server = LiveServer(folder, **variables)
        try:
            server.start()
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def live_org(tmp_path_factory):
    """Shared, so a test publishes the policy that it needs and looks only at its own devices."""
    with running_server(tmp_path_factory.mktemp("server")) as server:
        yield server.create_org()
