"""Two instances and two Celery workers as processes, on PostgreSQL and a Redis of their own."""

import json
import re
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from http.cookies import SimpleCookie
from urllib.parse import urlencode

import psycopg
import pytest
import redis
from celery import Celery

from agent_client.sync.state import load_state
from agent_client.trust.device import load_device, save_device
from tests.support.laptop import CHECKREIN, NO_MARKER, denial, eventually
from tests.support.live import migrated_database
from tests.support.operator import Installation, enrolled, needs_postgres, random_keys
from tests.support.programs import require
from tests.support.server import PASSWORD, Chain, deny

pytestmark = needs_postgres

DEVICE_RATE = 60
SET_PASSWORD = f"""
from controlplane.orgs.models import User
user = User.objects.get()
user.set_password({PASSWORD!r})
user.save()
"""


class Site:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.redis_port = spare.getsockname()[1]
        self.redis_url = f"redis://127.0.0.1:{self.redis_port}/0"
        self.redis = stack.enter_context(redis.Redis.from_url(self.redis_url))
        self.start_redis()
        self.variables = stack.enter_context(migrated_database(folder)) | random_keys()
        self.variables |= {"CHECKREIN_DEVICE_RATE": str(DEVICE_RATE), "CHECKREIN_ORG_UPLOADS": "2"}
        self.variables["REDIS_URL"] = self.redis_url
        # Each has a data folder of its own.
        self.a, self.b = (
            stack.enter_context(Installation(folder / name, "--no-setup-link", **self.variables))
            for name in "ab"
        )
        self.a.start()
        self.workers = {name: self.start_worker(name) for name in ("one", "two")}
        self.b.start()
        self.org = self.a.create_org()
        self.org.publish(NO_MARKER)

    def spawn(self, name, command, variables):
        with (self.folder / f"{name}.log").open("a") as log:
            process = subprocess.Popen(
                command, env=variables, cwd=self.folder, stdout=log, stderr=log
            )
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def start_redis(self):
        flags = "--bind", "127.0.0.1", "--port", str(self.redis_port), "--save", ""
        self.redis_process = self.spawn("redis", [require("redis-server"), *flags], {})

        def is_listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.redis_port)) == 0

        eventually(is_listening)

    def start_worker(self, name):
        """It also has a queue of its own, so that a test can hand a task to both."""
        command = [sys.executable, "-m", "celery", "-A", "controlplane", "worker", "--pool=solo"]
        command += ["--without-mingle", "--loglevel=info", "-n", name, "-Q", f"celery,{name}"]
        return self.spawn(name, command, self.a.environment)

    def worker_log(self):
        return "".join((self.folder / f"{name}.log").read_text() for name in self.workers)

    def enroll(self):
        answer = json.loads(send(self.a, "POST", "enroll", self.org.key, b"{}").text)
        return answer["token"]

    def ask(self, query):
        with psycopg.connect(self.variables["DATABASE_URL"]) as database:
            database.execute(
                "SELECT set_config('checkrein.org', id::text, true) FROM orgs_organisation"
            )
            return database.execute(query).fetchone()[0]

    def counted(self, rule):
        return self.ask(f"SELECT sum(count) FROM audit_ingest_hourlyrollup WHERE rule = '{rule}'")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ExitStack() as stack:
        yield Site(tmp_path_factory.mktemp("site"), stack)


def exchange(server, method, path, body, headers):
    with server.connect() as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        response.text = response.read().decode()
    return response


def send(server, method, route, token, body=None):
    headers = {"Authorization": f"Bearer {token}"}
    return exchange(server, method, f"/device/v1/{route}", body, headers)


def upload(server, token, rule, count=1):
    response = send(
        server, "POST", "events", token, b"\n".join(Chain().lines(count, policy_id=rule))
    )
    assert response.status == 200, response.text
    assert json.loads(response.text)["stored"] == count


def admitted(server, token, pause=0):
    """How many requests it answers before it refuses one."""
    for count in range(10 * DEVICE_RATE):
        if (response := send(server, "GET", "root", token)).status != 200:
            assert (response.status, int(response.headers["Retry-After"]) > 0) == (429, True)
            return count
        time.sleep(pause)
    pytest.fail("It refused nothing.")


def sign_in(server, email, password):
    csrf = secrets.token_hex(16)
    form = urlencode({"login": email, "password": password, "csrfmiddlewaretoken": csrf})
    headers = {"Cookie": f"csrftoken={csrf}", "Content-Type": "application/x-www-form-urlencoded"}
    return exchange(server, "POST", "/accounts/login/", form, headers)


@contextmanager
def frozen(*processes):
    for process in processes:
        process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for process in processes:
            process.send_signal(signal.SIGCONT)


@contextmanager
def stalled_upload(server, token):
    """One whose body never comes, and which holds its device's only place."""

    def stall():
        stack.close()
        connection = stack.enter_context(server.connect())
        headers = {"Authorization": f"Bearer {token}", "Content-Length": "9"}
        connection.request("POST", "/device/v1/events", headers=headers)
        time.sleep(0.2)
        return send(server, "POST", "events", token, b"").status == 429

    with ExitStack() as stack:
        eventually(stall)
        yield


def test_a_session_moves_between_instances(site):
    site.a.run("shell", "-c", SET_PASSWORD)
    cookies = SimpleCookie()
    for header in sign_in(site.a, "owner@example.com", PASSWORD).headers.get_all("Set-Cookie"):
        cookies.load(header)
    session = f"checkrein_session={cookies['checkrein_session'].value}"
    overview = site.b.get("/", Cookie=session).headers["Location"]
    assert "owner@example.com" in site.b.get(overview, Cookie=session).text


def test_a_device_moves_between_instances(site, laptop):
    enrolled(site.org, laptop)
    for server, program in (site.b, "ln"), (site.a, "dd"), (site.b, "mv"):
        save_device(laptop.home, replace(load_device(laptop.home), server=server.url))
        site.org.publish(deny(program))
        assert laptop.sync().updated
        assert f"no-{program}" in denial(laptop.shell(f"{program} a b"))
    assert laptop.sync().errors == []
    assert [event["flag"] for event in site.org.events(laptop)] == [""] * 3


def test_what_a_device_spent_at_one_instance_counts_at_the_other(site):
    token = site.enroll()
    assert admitted(site.a, token) >= DEVICE_RATE
    assert admitted(site.b, token, pause=0.1) < DEVICE_RATE / 2
    assert all(0 < site.redis.pttl(key) <= 121_000 for key in site.redis.keys("*:rate:device:*"))


def test_the_client_waits_as_told_and_loses_nothing(site, laptop, release):
    _, old_code = release
    enrolled(site.org, laptop)
    for sent, code in enumerate([old_code, {}]):
        laptop.shell("ls")
        with stalled_upload(site.a, load_device(laptop.home).token):
            refused = laptop.run([CHECKREIN, "sync"], **code)
        assert "too many uploads in progress" in refused.stdout + refused.stderr
        assert load_state(laptop.home).not_before > 0
        assert len(site.org.events(laptop)) == sent
        laptop.cli("sync", **code)
        assert len(site.org.events(laptop)) == sent + 1


def test_tasks_delivered_twice_to_both_workers_count_each_event_once(site, settings):
    token, org_id = site.enroll(), str(site.ask("SELECT id FROM orgs_organisation"))
    eventually(lambda: site.worker_log().count(" ready.") == 2)
    with frozen(*site.workers.values()), Celery(broker=site.redis_url, set_as_current=False) as app:
        for server in site.a, site.b:
            upload(server, token, "twice", 20)
        replay = site.org.api("policies/default/replays", {"source": deny("ls")})["id"]
        tasks = [
            ("audit_ingest.tasks.update_rollups", [org_id]),
            ("audit_ingest.replay.tasks.run_replay", [org_id, replay]),
            *((entry["task"], []) for entry in settings.CELERY_BEAT_SCHEDULE.values()),
        ]
        with app.connection_for_write(site.redis_url) as broker:
            sent = {
                app.send_task(*task, queue=queue, connection=broker).id
                for task in tasks * 2
                for queue in site.workers
            }
    eventually(
        lambda: sent <= set(re.findall(r"\[(\S+)\] (?:succeeded|raised)", site.worker_log()))
    )
    assert "] raised" not in site.worker_log()
    assert site.counted("twice") == 40
    assert site.ask("SELECT array_agg(state || attempt) FROM replay_replay") == ["done1"]


def test_many_batches_make_few_tasks_and_no_new_connection(site):
    tokens = [site.enroll() for _ in range(2)]
    upload(site.a, tokens[0], "many")
    eventually(lambda: site.counted("many") == 1)

    def figures():
        pushes = site.redis.info("commandstats")["cmdstat_lpush"]["calls"]
        return pushes, site.redis.info("stats")["total_connections_received"]

    # Frozen, since workers make connections of their own.
    with frozen(*site.workers.values()):
        (pushes, connections), began = figures(), time.monotonic()
        for token in tokens * 25:
            upload(site.a, token, "many")
        eventually(lambda: figures()[0] > pushes)
        assert figures()[0] - pushes <= time.monotonic() - began + 2
        assert figures()[1] == connections
    eventually(lambda: site.counted("many") == 51)


def test_with_redis_hung_and_then_gone_devices_are_served_and_limits_hold(site, laptop):
    def carry_on(program):
        site.org.publish(deny(program))
        assert laptop.sync().updated
        assert f"no-{program}" in denial(laptop.shell(f"{program} a b"))
        assert laptop.sync().events_sent == 1
        assert admitted(site.b, site.enroll()) >= DEVICE_RATE

    enrolled(site.org, laptop)
    with frozen(site.redis_process):
        carry_on("cp")
    site.redis_process.kill()
    site.redis_process.wait()
    carry_on("tar")
    answers = [sign_in(server, "else@example.com", "wrong") for server in (site.a, site.b) * 3]
    assert [answer.status for answer in answers] == [200] * 5 + [429]

    site.start_redis()
    token = site.enroll()
    admitted(site.a, token)
    assert admitted(site.b, token, pause=0.1) < DEVICE_RATE / 2
    upload(site.a, site.enroll(), "back")
    eventually(lambda: site.counted("back") == site.counted("no-tar") == 1)
