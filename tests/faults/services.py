"""PostgreSQL, Redis and Celery as processes of the test's own, which it may kill."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
import redis

from tests.support.laptop import eventually
from tests.support.programs import missing, require

# Only a failure ever waits this long.
PATIENCE = 300


def until(probe):
    return eventually(probe, PATIENCE)


def free_port():
    """Below the ports of outgoing connections, one of which could take it during an outage."""
    while True:
        port = 10_000 + int.from_bytes(os.urandom(2)) % 20_000
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def _stat(pid):
    """The state, then the parent."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    return "X", ""


class Service:
    def __init__(self, command, log, **options):
        self.command, self.log, self.options = [str(word) for word in command], log, options
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options
            )

    def wait_for(self, probe):
        until(lambda: self.process.poll() is not None or probe())
        assert self.process.poll() is None, self.log.read_text()

    def kill(self):
        """`kill -9`, for it and its children, which in PostgreSQL share no process group."""
        if self.process and self.process.poll() is None:
            pid = self.process.pid
            # So that it makes no more, and reaps none whose id another process could then take.
            os.kill(pid, signal.SIGSTOP)
            until(lambda: _stat(pid)[0] in "TZ")
            pids = [int(name) for name in os.listdir("/proc") if name.isdecimal()]
            children = [each for each in pids if _stat(each)[1] == str(pid)]
            for each in *children, pid:
                os.kill(each, signal.SIGKILL)
            self.process.wait()
            until(lambda: all(_stat(each)[0] in "XZ" for each in children))


class Postgres(Service):
    """With its default durability. The server's role is subject to row-level security."""

    def __init__(self, log):
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = installed[-1] if installed else shutil.which("initdb") or missing("initdb")
        self.programs, self.port = Path(initdb).resolve().parent, free_port()
        # Not under pytest's folder, which the user `postgres` cannot enter.
        self.folder = tempfile.mkdtemp(prefix="checkrein-faults-")
        options = {"cwd": self.folder, "env": {}}
        if os.getuid() == 0:
            shutil.chown(self.folder, "postgres")
            options |= {"user": "postgres", "group": "postgres", "extra_groups": []}
        settings = [
            *("listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=on"),
            # Files in its folder, which is removed, since a killed server frees nothing.
            "dynamic_shared_memory_type=mmap",
        ]
        command = [self.programs / "postgres", "-D", self.folder, "-p", self.port]
        super().__init__([*command, *(f"--{each}" for each in settings)], log, **options)
        self.url = f"postgres://checkrein@127.0.0.1:{self.port}/checkrein"

    def __exit__(self, *error):
        if self.process:
            # Unlike SIGKILL, this releases its shared memory.
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()
        shutil.rmtree(self.folder)

    def create(self):
        flags = ["--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-locale", "-N"]
        initdb = [self.programs / "initdb", "-D", self.folder, *flags]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **self.options)
        self.start()
        with self.connect("postgres", autocommit=True) as connection:
            connection.execute("CREATE ROLE checkrein LOGIN")
            connection.execute("CREATE DATABASE checkrein OWNER checkrein")

    def start(self):
        super().start()
        self.wait_for(self._answers)

    def connect(self, name="checkrein", **options):
        """As the superuser, who sees every row."""
        return psycopg.connect(f"postgres://postgres@127.0.0.1:{self.port}/{name}", **options)

    def rows(self, query, *params):
        with self.connect() as connection:
            return connection.execute(query, params).fetchall()

    def value(self, query, *params):
        return self.rows(query, *params)[0][0]

    def _answers(self):
        with suppress(psycopg.OperationalError), self.connect("postgres"):
            return True
        return False


class Redis(Service):
    """It saves nothing, so it comes back empty."""

    def __init__(self, folder):
        port = free_port()
        flags = "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", folder
        super().__init__([require("redis-server"), *flags], folder / "redis.log")
        self.url = f"redis://127.0.0.1:{port}/0"

    def start(self):
        super().start()
        self.wait_for(self._clients)

    def consumers(self):
        """How many Celery workers are asking for tasks."""
        return sum(client["cmd"] == "brpop" for client in self._clients())

    def _clients(self):
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as connection:
            return connection.client_list()
        return []


def celery(name, folder, variables, *arguments):
    command = [Path(sys.executable).with_name("celery"), "-A", "controlplane", *arguments]
    variables = variables | {"PGAPPNAME": name}
    return Service(command, folder / f"{name}.log", env=variables, cwd=folder)
