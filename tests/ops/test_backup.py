"""`backup` and `restore`. test_moving.py runs them as processes, with the real client.

backups/ has one file for each format, of the `machine` fixture's data. Never make one again.
"""

import gzip
import hashlib
import io
import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from audit_ingest import store
from audit_ingest.backups import archive
from audit_ingest.backups.saving import save
from audit_ingest.store.partitions import partitions
from controlplane.key_file import KeyFile
from controlplane.orgs.models import Organisation, User
from controlplane.tenancy import TenantModel, tenant
from tests.support.operator import needs_postgres, run
from tests.support.server import Chain, Org, deny, finding, gate, moment, sql

KEPT = sorted(Path(__file__).with_name("backups").iterdir())
OTHER_KEY = random.Random(7).randbytes(32).hex()


def everything():
    """Every row, read without the code under test."""
    found = {}
    for model in apps.get_models(include_auto_created=True):
        rows = found[model._meta.label] = []
        if not issubclass(model, TenantModel):
            rows += QuerySet(model).order_by("pk").values()
            continue
        for org in Organisation.objects.order_by("id"):
            with tenant(org):
                rows += model.objects.order_by("pk").values()
    return found


def empty():
    call_command("flush", interactive=False, verbosity=0)


def rewritten(file, change, *, key):
    """Lets `change` edit the list of records, and signs the result."""
    body = gzip.decompress(file.read_bytes().partition(b"\n")[2][:-64])
    change(records := [json.loads(line) for line in body.splitlines()])
    with file.open("wb") as new:
        archive.write(new, records, key=key)


@pytest.fixture
def machine(transactional_db, data, settings):
    """Of the first of two organisations."""
    settings.KEY_ENCRYPTION_KEY_FILE = None
    machines = []
    for name in "First", "Second":
        org, chain = Org(name), Chain()
        org.api.publish(deny("ln"))
        machines.append(machine := org.enroll(name='Zoë\'s "100%s" \\ laptop'))
        machine.assignment()
        machine.heartbeat(gates=[gate()])
        machine.upload(
            chain.line(ts=moment(days=-3), subject="nul \x00 and \ud800 and \U0001f600\n"),
            chain.line(ts=moment(days=-2), dlp_findings=[finding("aws-key")], decision="deny"),
            b"\xff\x00 not JSON",
        )
    return machines[0]


@pytest.fixture
def file(machine, tmp_path):
    run("backup", tmp_path / "backup")
    return tmp_path / "backup"


def test_every_row_of_every_table_comes_back_as_it_was(file):
    before = everything()
    empty()
    assert "Organisations: 2. Devices: 2. Events: 6." in run("restore", file)
    assert everything() == before
    # Numbered rows go on from the restored ones.
    types = apps.get_model("contenttypes.ContentType").objects
    assert types.create(app_label="new", model="new").id == types.order_by("id").last().id


def test_a_backup_is_of_one_moment_and_holds_up_no_device(machine):
    before = everything()

    def send():
        with closing(connection):
            return machine.upload(*Chain().lines(2))["stored"]

    class Interrupted(io.BytesIO):
        def write(self, data):
            if not self.tell():
                with ThreadPoolExecutor() as pool:
                    assert pool.submit(send).result() == 2
            return super().write(data)

    counts = save(Interrupted(), with_keys=True)["counts"]
    assert counts == {label: len(rows) for label, rows in before.items() if rows}
    assert len(everything()["audit_ingest.Event"]) == counts["audit_ingest.Event"] + 2


def test_a_bad_file_is_refused_and_changes_nothing(file, settings, data):
    whole, source = file.read_bytes(), random.Random(7)
    empty()
    before = everything()

    def refused(content, why):
        file.write_bytes(content)
        with pytest.raises(CommandError, match=why):
            run("restore", file)

    for place in [
        0,
        17,
        19,
        len(whole) - 64,
        len(whole) - 1,
        *source.sample(range(len(whole)), 20),
    ]:
        why = "altered" if place > 18 else "not a file that|has format 0"
        refused(whole[:place], why)
        refused(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :], why)
    refused(whole + b"\n", "altered")
    refused(whole.replace(b"backup 1", b"backup 2", 1), "has format 2")
    forged = whole[:19] + gzip.compress(gzip.decompress(whole[19:-64]).replace(b"First", b"Third"))
    refused(forged + hashlib.sha256(forged).digest() + whole[-32:], "altered after it was made")

    def later(records):
        records[0]["migrations"].append(["orgs", "9999_later"])

    def a_row_short(records):
        records.pop(-2)

    def a_row_twice(records):
        records.insert(-2, records[-2])

    wrongs = {later: "later release", a_row_short: "but its copy has", a_row_twice: "refuses a row"}
    for change, why in wrongs.items():
        file.write_bytes(whole)
        rewritten(file, change, key=settings.KEY_ENCRYPTION_KEY)
        refused(file.read_bytes(), why)
    assert everything() == before
    assert not list(data.glob("*"))


def test_nothing_is_overwritten(file, tmp_path):
    before = everything(), file.read_bytes()
    with pytest.raises(CommandError, match="not empty: it holds an installation"):
        run("restore", file)
    with pytest.raises(CommandError, match="exists already"):
        run("backup", file)
    assert (everything(), file.read_bytes()) == before
    empty()
    with pytest.raises(CommandError, match="nothing to copy"):
        run("backup", tmp_path / "empty")
    assert not list(tmp_path.glob("*empty*"))
    User.objects.create_user("someone@example.com")
    with pytest.raises(CommandError, match="not empty"):
        run("restore", file)


def test_keys_can_be_kept_apart_or_in_the_environment(file, settings, tmp_path):
    key, bare = settings.KEY_ENCRYPTION_KEY, tmp_path / "bare"
    run("backup", bare, "--without-keys")
    text = gzip.decompress(bare.read_bytes()[19:-64]).decode()
    assert key not in text and settings.SECRET_KEY not in text
    empty()

    settings.KEY_ENCRYPTION_KEY = OTHER_KEY
    with pytest.raises(ImproperlyConfigured, match="set CHECKREIN_KEY_ENCRYPTION_KEY"):
        run("restore", bare)
    with pytest.raises(CommandError, match="--print-keys"):
        run("restore", file)
    assert f"CHECKREIN_KEY_ENCRYPTION_KEY={key}\n" in run("restore", file, "--print-keys")
    assert not Organisation.objects.exists()
    settings.KEY_ENCRYPTION_KEY = key
    assert "Events: 6." in run("restore", bare)


def test_a_backup_during_a_rotation_holds_the_key_that_its_rows_need(machine, settings, tmp_path):
    settings.NEXT_KEY_ENCRYPTION_KEY = OTHER_KEY
    run("rotate_encryption_key")
    run("backup", tmp_path / "backup")
    assert OTHER_KEY in run("restore", tmp_path / "backup", "--print-keys")


@needs_postgres
def test_each_day_gets_a_partition_of_its_own(file):
    empty()
    for partition in partitions():
        sql(f"DROP TABLE {partition.name}")
    run("restore", file)
    assert [each.end - each.first for each in partitions()] == [timedelta(days=1)] * 3
    store.cover([timezone.now().date() + timedelta(days=1)])


@pytest.mark.parametrize("kept", KEPT, ids=lambda path: path.name)
def test_a_releases_backup_is_still_restored(kept, transactional_db, data, settings):
    data.mkdir()
    (path := data / "key-encryption-key").write_text(settings.KEY_ENCRYPTION_KEY)
    settings.KEY_ENCRYPTION_KEY_FILE = KeyFile(path, at_start=settings.KEY_ENCRYPTION_KEY)
    assert "Organisations: 2. Devices: 2. Events: 6." in run("restore", kept)
    assert "Events checked: 3." in run("verify_audit", "first")
    (retired,) = data.glob("*.retired-*")
    assert retired.read_text() == settings.KEY_ENCRYPTION_KEY != path.read_text().strip()
