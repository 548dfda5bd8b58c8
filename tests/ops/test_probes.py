import socket

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

TOKEN = "4f1c9a07be52d368e0a7c41f95d2b8e6"


@pytest.mark.parametrize("host", ["10.1.2.3:8000", "[fd00::7]:8000", "localhost"])
def test_a_probe_may_call_an_instance_by_its_address(client, host):
    response = client.get("/healthz", headers={"Host": host})
    assert (response.status_code, response["Cache-Control"]) == (200, "no-store")
    assert not hasattr(response.wsgi_request, "session")


def test_nothing_else_may(client):
    assert client.get("/api/v1/devices", headers={"Host": "10.1.2.3"}).status_code == 400


def test_readiness_needs_every_migration_but_allows_newer_ones(client, db):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("orgs", "9999_of_a_later_release")
    assert client.get("/readyz").json() == {"status": "ok", "database": "ok", "redis": "unused"}
    recorder.migration_qs.filter(app="orgs", name="0001_initial").delete()
    try:
        response = client.get("/readyz")
    finally:
        recorder.record_applied("orgs", "0001_initial")
        recorder.record_unapplied("orgs", "9999_of_a_later_release")
    assert (response.status_code, response.json()["database"]) == (503, "unmigrated")


def test_a_hung_redis_is_reported_and_the_instance_stays_ready(client, db, settings):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.REDIS_URL = f"redis://127.0.0.1:{silent.getsockname()[1]}"
        assert client.get("/readyz").json() == {"status": "ok", "database": "ok", "redis": "down"}


def test_metrics_are_absent_without_a_token_and_refused_with_another(client, acme, settings):
    def scrape(token):
        return client.get("/metrics", headers={"Authorization": f"Bearer {token}"})

    assert scrape("").status_code == 404
    settings.METRICS_TOKEN = TOKEN
    assert [scrape(token).status_code for token in ("", TOKEN[:-1], "é")] == [401] * 3
    assert b"\ncheckrein_organisations 1.0\n" in scrape(TOKEN).content
