import os
import socket
import subprocess
import sys
import time
from datetime import timedelta
from urllib.parse import quote, urlsplit

import pytest
from django.db import connection
from django.utils import timezone

from audit_ingest import rollups
from audit_ingest.rollups import totals
from audit_ingest.tasks import catch_up_rollups
from controlplane import jobs
from tests.support.programs import REPOSITORY, missing
from tests.support.server import Chain, at_once

pytestmark = pytest.mark.django_db(transaction=True)


def counts(org, by="decision"):
    with org.inside():
        rows = totals(actor=org.owner, since=timezone.now() - timedelta(days=1), by=[by])
    return {row[by]: row["total"] for row in rows}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_without_redis_rollups_follow_each_batch(acme, globex, machine, chain):
    earlier = (timezone.now() - timedelta(hours=3)).isoformat()
    lines = chain.lines(2) + chain.lines(3, decision="deny", policy_id="no-rm", ts=earlier)
    machine.upload(*lines[:3])
    machine.upload(*lines)
    jobs.run_scheduled_tasks()
    assert counts(acme) == {"allow": 2, "deny": 3}
    assert counts(acme, "rule") == {"": 2, "no-rm": 3}
    assert list(counts(acme, "hour").values()) == [3, 2]
    assert counts(globex) == {}


def test_tasks_that_race_with_intake_count_each_event_once(acme, machine):
    uploads = [lambda: machine.upload(*Chain().lines(10))] * 4
    results = at_once(*uploads, catch_up_rollups, catch_up_rollups)
    assert not [result for result in results if isinstance(result, Exception)]
    assert counts(acme) == {"allow": 40}


def test_a_task_ends_though_counts_keep_coming(acme, machine, chain, monkeypatch):
    monkeypatch.setattr(jobs, "after_commit", lambda *nudge: None)
    machine.upload(chain.line())
    fold, more = rollups._Series.fold_some, chain.lines(20)

    def fold_as_another_arrives(series):
        fold(series)
        machine.upload(more.pop(0))

    monkeypatch.setattr(rollups._Series, "fold_some", fold_as_another_arrives)
    catch_up_rollups()
    assert counts(acme) == {"allow": 1}


def test_intake_does_not_wait_for_a_hung_redis_and_beat_catches_up(
    acme, machine, chain, settings, caplog
):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.REDIS_URL = f"redis://127.0.0.1:{silent.getsockname()[1]}"
        assert machine.upload(*chain.lines(3))["stored"] == 3
        silent.settimeout(30)
        with silent.accept()[0]:
            assert "was not queued" not in caplog.text
    assert eventually(lambda: "was not queued" in caplog.text)
    assert counts(acme) == {}
    jobs.run_scheduled_tasks()
    assert counts(acme) == {"allow": 3}


@pytest.fixture
def worker(settings, tmp_path):
    """A real Celery worker on this test's database."""
    if not settings.TEST_REDIS_URL:
        if connection.vendor == "sqlite":
            pytest.skip("needs REDIS_URL, which the embedded set-up runs without")
        missing("REDIS_URL")
    settings.REDIS_URL = settings.TEST_REDIS_URL
    env = {**os.environ, "DJANGO_SETTINGS_MODULE": "controlplane.settings"}
    env |= {"CHECKREIN_DATA": str(tmp_path), "REDIS_URL": settings.REDIS_URL}
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        (tmp_path / "checkrein.sqlite3").symlink_to(name)
    else:
        env["DATABASE_URL"] = urlsplit(env["DATABASE_URL"])._replace(path=quote(name)).geturl()
    command = [sys.executable, "-m", "celery", "-A", "controlplane", "worker", "--pool=solo"]
    process = subprocess.Popen([*command, "--without-mingle"], env=env, cwd=REPOSITORY)
    yield
    process.terminate()
    process.wait(timeout=60)


def test_a_real_worker_builds_the_rollups(acme, machine, chain, worker):
    machine.upload(*chain.lines(4, decision="deny"))
    assert eventually(lambda: counts(acme) == {"deny": 4})
