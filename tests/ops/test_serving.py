"""`serve` as a process, with two workers where the database allows it."""

import json
import os
import signal
import socket
from urllib.parse import urlsplit

import psycopg
import pytest
from django.core.management import CommandError
from prometheus_client.parser import text_string_to_metric_families

from controlplane import embedded
from tests.support.laptop import NO_MARKER, denial, eventually
from tests.support.live import migrated_database
from tests.support.operator import Installation, enrolled, needs_postgres, random_keys

# As a crash between a batch's commit and its task would.
LEAVE_A_COUNT = """
from django.utils import timezone
from audit_ingest.models import PendingCount
from controlplane.orgs.models import Organisation
from controlplane.tenancy import tenant
with tenant(Organisation.objects.get()):
    PendingCount.objects.create(hour=timezone.now(), count=1)
"""


@pytest.fixture(scope="module")
def org(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with migrated_database(folder) as database:
        logs = {"CHECKREIN_LOG_FORMAT": "json", "CHECKREIN_LOG_LEVEL": "info"}
        flags = "--workers", "2" if database else "1"
        with Installation(folder, *flags, **database, **random_keys(), **logs) as server:
            server.start()
            org = server.create_org()
            org.publish(NO_MARKER)
            yield org


@pytest.fixture
def server(org):
    return org.server


def scrape(server):
    token = server.environment["CHECKREIN_METRICS_TOKEN"]
    text = server.get("/metrics", Authorization=f"Bearer {token}", Host="pod.internal").text
    return [each for family in text_string_to_metric_families(text) for each in family.samples]


def figure(server, name, **labels):
    samples = [each for each in scrape(server) if each.name == f"checkrein_{name}"]
    return sum(each.value for each in samples if labels.items() <= each.labels.items())


def test_metrics_count_events_and_name_no_device_or_organisation(org, server, laptop):
    events, devices = figure(server, "events_total", outcome="stored"), figure(server, "devices")
    enrolled(org, laptop).shell("ls")
    laptop.shell("touch marker")
    assert laptop.sync().errors == []
    device = org.device(laptop)["id"]
    assert server.get(f"/{device}").status == 404
    assert figure(server, "events_total", outcome="stored") == events + 2
    assert figure(server, "devices") == devices + 1
    labels = [each.labels for each in scrape(server)]
    assert set().union(*labels) == {"route", "method", "status", "le", "outcome", "version"}
    assert device not in json.dumps(labels)


@needs_postgres
def test_metrics_add_up_over_workers_and_outlive_one(server):
    def answered_by():
        return [line["pid"] for line in server.logged() if line.get("status_code") == 401]

    def counted():
        return figure(server, "http_requests_total", status="401")

    def both_have_answered():
        assert server.get("/api/v1/devices").status == 401
        return len(set(answered_by())) == 2

    eventually(both_have_answered)
    assert [counted() for _ in range(6)] == [len(answered_by())] * 6
    os.kill(killed := server.workers()[0], signal.SIGKILL)
    eventually(lambda: len(set(server.workers()) - {killed}) == 2)
    assert counted() == len(answered_by())


def test_every_log_line_is_json_and_holds_no_secret(org, server):
    link = f"/invite/ckr_invite_{'5e' * 32}"
    server.get(link)
    server.get(link, Host="other.example")
    lines = server.logged()
    assert all({"time", "level", "logger", "message"} <= line.keys() for line in lines)
    assert {"gunicorn.error", "checkrein.requests"} <= {line["logger"] for line in lines}
    assert "/invite/<str:token>" in [line.get("route") for line in lines]
    assert not any(secret in server.log.read_text() for secret in ("5e" * 32, org.token))


@needs_postgres
def test_a_lost_database_gets_503_and_its_return_needs_no_restart(org, server, laptop):
    enrolled(org, laptop)
    workers, bearer = server.workers(), {"Authorization": f"Bearer {org.token}"}
    name = urlsplit(server.environment["DATABASE_URL"]).path[1:]
    disconnect = "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity "
    disconnect += "WHERE datname = %s AND usename = current_user"
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as admin:
        # A connection that was closed while it was idle costs no request.
        admin.execute(disconnect, [name])
        assert {server.get("/api/v1/devices", **bearer).status for _ in range(10)} == {200}

        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        try:
            admin.execute(disconnect, [name])
            for path in ["/readyz", f"/invite/{org.token}", *["/api/v1/devices"] * 10]:
                refused = server.get(path, **bearer)
                assert (refused.status, refused.headers["Retry-After"]) == (503, "5")
            assert json.loads(refused.text)["code"] == "unavailable"
            assert server.get("/healthz").status == 200
            assert (figure(server, "build_info"), figure(server, "database_up")) == (1, 0)
            assert "no-touch" in denial(laptop.shell("touch marker"))
            assert laptop.sync().errors
        finally:
            admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert {server.get("/readyz").status for _ in range(10)} == {200}
    laptop.cli("sync")
    assert [event["decision"] for event in org.events(laptop)] == ["deny"]
    assert server.workers() == workers
    assert 1 <= sum(line["logger"] == "controlplane.outages" for line in server.logged()) < 10


def test_sigterm_lets_an_open_request_finish_and_leaves_nothing(org, server):
    body = json.dumps({"source": NO_MARKER + "# changed\n"}).encode()
    before = org.api("policies/default")["version"]
    with server.connect() as idle, server.connect() as slow:
        for connection in idle, slow:
            connection.request("GET", "/healthz")
            connection.getresponse().read()
        slow.putrequest("POST", "/api/v1/policies/default/publish")
        slow.putheader("Authorization", f"Bearer {org.token}")
        slow.putheader("Content-Type", "application/json")
        slow.putheader("Content-Length", len(body))
        slow.putheader("Expect", "100-continue")
        slow.endheaders()
        assert b" 100 " in slow.sock.recv(100, socket.MSG_PEEK)
        server.process.terminate()
        # A proxy's spare connection is closed, and not waited for.
        assert idle.sock.recv(1) == b""
        slow.send(body)
        published = slow.getresponse()
        assert (published.status, json.load(published)["version"]) == (200, before + 1)
    assert server.process.wait(timeout=60) == 0
    assert not list(server.log.parent.glob("checkrein-serve-*"))


def test_without_redis_the_server_keeps_the_schedule(server):
    server.stop()
    server.run("shell", "-c", LEAVE_A_COUNT)
    server.start()
    eventually(
        lambda: ("checkrein_rollup_backlog", 0) in [(s.name, s.value) for s in scrape(server)]
    )


def test_an_idle_server_keeps_its_embedded_database_from_being_moved(server, monkeypatch):
    if "DATABASE_URL" in server.environment:
        pytest.skip("needs SQLite")
    monkeypatch.setenv("CHECKREIN_DATA", str(server.data))
    with pytest.raises(CommandError, match="Stop it first"), embedded.stopped():
        pass
