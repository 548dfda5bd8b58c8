"""The load test reports what happened, and leaves nothing. No speed is asserted."""

import json
import os
import subprocess
import uuid
from contextlib import suppress
from datetime import timedelta
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone
from redis import Redis

from audit_ingest import rollups, store
from audit_ingest.loadtest import reckoning
from audit_ingest.loadtest.events import Source
from audit_ingest.models import BundleRollup, Event, FindingRollup, HourlyRollup
from controlplane.orgs.models import Organisation, User
from tests.support.live import SERVER
from tests.support.server import sql


@pytest.fixture
def variables(transactional_db, tmp_path, settings):
    """For a command on the test's database, which saves migrating another."""
    found = {"HOME": str(tmp_path), "TMPDIR": str(tmp_path), "CHECKREIN_DATA": str(tmp_path)}
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        (tmp_path / "checkrein.sqlite3").symlink_to(name)
    else:
        found["DATABASE_URL"] = urlsplit(os.environ["DATABASE_URL"])._replace(path=name).geturl()
    return found | {"REDIS_URL": settings.TEST_REDIS_URL}


def processes_of(folder):
    found = []
    for environ in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            found += [environ] * (f"HOME={folder}\0".encode() in environ.read_bytes())
    return found


def rows_left():
    """Row-level security would hide them, so it is lifted for the count."""
    tables = [model._meta.db_table for model in apps.get_models() if hasattr(model, "org")]
    with transaction.atomic():
        if connection.vendor == "postgresql":
            for table in tables:
                connection.cursor().execute(f"ALTER TABLE {table} NO FORCE ROW LEVEL SECURITY")
        left = [table for table in tables if sql(f"SELECT 1 FROM {table} LIMIT 1")]
        transaction.set_rollback(True)
    return left


def test_a_run_reports_its_figures_and_leaves_nothing(variables, tmp_path):
    command = [SERVER, "loadtest", "--json", "--seconds", "1", "--devices", "2"]
    command += ["--workers", "1", "--connections", "1"]
    result = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)

    assert (report["lost"], report["duplicated"], report["flagged"]) == (0, 0, 0)
    assert report["acknowledged"] > 1000 * report["full_batches"]["batches"] > 0
    assert report["events_per_s"] > 0 < report["resent_batches"]
    assert report["rollups_match"] and not report["throttled"]
    assert bool(report["copy_rows_per_s"]) == (connection.vendor == "postgresql")
    assert ("Celery" in report["setup"]["rollups_by"]) == bool(variables["REDIS_URL"])

    assert not processes_of(tmp_path)
    assert not (Organisation.objects.exists() or User.objects.exists() or rows_left())
    assert not [name for name in connection.introspection.table_names() if "loadtest" in name]
    if variables["REDIS_URL"]:
        with Redis.from_url(variables["REDIS_URL"]) as redis:
            assert not redis.keys("*loadtest*")


@pytest.mark.parametrize("flags", ["--seconds 0", "--seconds 601", "--devices 1 --connections 2"])
def test_a_plan_out_of_bounds_is_refused(flags):
    with pytest.raises(CommandError, match=flags.split()[0]):
        call_command("loadtest", *flags.split())


@pytest.fixture
def device(acme, machine):
    """One whose 400 events are acknowledged, stored and counted."""
    source, now = Source(seed=1, number=1), timezone.now()
    lines = source.lines(400, since=now - timedelta(minutes=1), until=now)
    machine.upload(*lines)
    with acme.inside():
        rollups.fold_pending()
    return SimpleNamespace(source=source, acknowledged={sha256(x).hexdigest() for x in lines})


def test_a_missing_row_is_lost_and_a_second_copy_is_duplicated(acme, device):
    def faults():
        counts = reckoning.against_receipts([device])
        assert counts["acknowledged"] == 400
        return counts["lost"], counts["duplicated"]

    with acme.inside():
        assert faults() == (0, 0)
        Event.objects.filter(seq__in=[7, 400]).delete()
        assert faults() == (2, 0)
        # As many rows as acknowledgements again, so a mere count would see nothing.
        twins = list(Event.objects.filter(seq__in=[1, 2]))
        for twin in twins:
            twin.id = uuid.uuid4()
        store.insert(twins)
        assert faults() == (2, 2)


@pytest.mark.parametrize(
    ("rollup", "column"),
    [(HourlyRollup, "count"), (BundleRollup, "denials"), (FindingRollup, "matches")],
)
def test_a_wrong_rollup_is_seen(acme, device, rollup, column):
    with acme.inside():
        assert reckoning.rollups_match()
        assert rollup.objects.update(**{column: F(column) + 1})
        assert not reckoning.rollups_match()
