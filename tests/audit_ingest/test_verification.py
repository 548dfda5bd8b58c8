import copy
import json
from contextlib import suppress
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db.models import F

from agent_client import limits
from audit_ingest import store
from audit_ingest.models import Event
from audit_ingest.parsing import parse_line
from tests.support.server import Chain, finding, moment


@pytest.fixture(autouse=True)
def _already_migrated(monkeypatch):
    # SQLite cannot migrate inside a test's transaction.
    monkeypatch.setattr("controlplane.startup.migrate", lambda: None)


@pytest.fixture
def stored(acme, machine, chain):
    """Twelve events over twelve days, with their tenant entered."""
    machine.upload(*(chain.line(ts=moment(days=-age)) for age in reversed(range(12))))
    with acme.inside():
        yield Event.objects


def problems(*options):
    out = StringIO()
    with suppress(CommandError):
        call_command("verify_audit", "acme", "--json", *options, stdout=out)
    return [json.loads(line) for line in out.getvalue().splitlines()]


def places(*options):
    found = [(each["kind"], each["first_seq"], each["last_seq"]) for each in problems(*options)]
    return [place for place in found if place[0] != "miscounted"]


def test_whatever_devices_really_send_passes(acme, globex, machine, chain):
    globex.enroll().upload(Chain().lines(3)[2])
    machine.upload(chain.line(id="call", decision="deny", dlp_findings=[finding("aws")]))
    clone = copy.copy(chain)
    machine.upload(chain.line(kind="result", settles="call", status="ran"))
    machine.upload(*clone.lines(2, subject="from a clone"))
    machine.upload(chain.line(ts="1970-01-01T00:00:00Z"), chain.line(subject="nul \0 \ud800"))
    machine.upload(chain.line(subject="x" * limits.EVENT_BYTES), b"\xff garbage", chain.line())

    out = StringIO()
    call_command("verify_audit", " Acme", stdout=out)
    assert out.getvalue() == "Events checked: 9. Streams: 2. Nothing is altered or missing.\n"


@pytest.mark.parametrize(
    "change",
    [
        {"decision": "deny"},
        {"subject": "ls"},
        {"user": "someone-else"},
        {"status": "blocked"},
        {"args_keys": []},
        {"line": b"{}"},
        {"ts": F("ts") - timedelta(microseconds=1)},
    ],
    ids=lambda change: next(iter(change)),
)
def test_an_edited_event_is_named(stored, chain, change):
    stored.filter(seq=5).update(**change)

    (problem,) = problems()
    assert problem["event"] == str(stored.get(seq=5).id)
    assert (problem["kind"], problem["stream"], problem["first_seq"]) == (
        "altered",
        chain.stream,
        5,
    )
    assert next(iter(change)) in problem["detail"]


@pytest.mark.parametrize("seq", [1, 5, 12])
def test_an_event_that_was_forged_whole_is_named(stored, seq):
    real = stored.get(seq=seq)
    line = bytes(real.line).replace(b"ls -l", b"ls -a")
    forged = parse_line(line, device=real.device, received_at=real.received_at)
    real.delete()
    store.insert([forged])

    assert places() == [("altered", seq, seq)]


@pytest.mark.parametrize(("first", "last"), [(1, 1), (4, 10), (11, 12), (1, 12)])
def test_deleted_events_are_named_wherever_they_were(stored, first, last):
    stored.filter(seq__range=(first, last)).delete()
    assert places() == places("--allow-gaps") == [("missing", first, last)]


def test_a_deletion_that_is_passed_off_as_a_gap_still_shows(stored):
    stored.filter(seq=5).delete()
    stored.filter(seq=6).update(flag="gap")
    assert [problem["kind"] for problem in problems("--allow-gaps")] == ["miscounted"]


def test_what_never_arrived_is_told_apart(acme, machine, chain):
    lines = chain.lines(6)
    machine.upload(lines[0], *lines[4:])
    assert places() == [("never_arrived", 2, 4)]
    assert problems("--allow-gaps") == []

    machine.upload(*lines)
    assert problems() == []


def test_the_report_in_words_ends_in_failure(stored, chain):
    stored.filter(seq__in=(2, 3)).delete()
    out = StringIO()
    with pytest.raises(CommandError, match="Events checked: 10") as failure:
        call_command("verify_audit", "acme", stdout=out)

    assert failure.value.returncode == 1
    assert f"Missing: stream {chain.stream}, seq 2 to 3." in out.getvalue()


def test_an_unknown_organisation_is_answered_with_those_there_are(acme):
    with pytest.raises(CommandError, match="There are: acme"):
        call_command("verify_audit", "acne")
