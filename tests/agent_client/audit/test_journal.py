import json
import stat
import time
from contextlib import closing
from hashlib import sha256

import pytest

from agent_client import limits
from agent_client.audit import log, overflow
from agent_client.audit.calls import Sighting
from agent_client.audit.events import make_event
from agent_client.audit.journal import Journal
from agent_client.audit.spool import Spool
from agent_client.engine.decision import Decision, Effect
from agent_client.posture import Posture
from agent_client.trust.device import Device
from tests.support.laptop import assert_chained

DEVICE = Device(id="d", token="", server="", org="o", org_name="", fingerprint="", stream="a" * 32)


@pytest.fixture
def journal(laptop):
    with closing(Journal(laptop.home)) as opened:
        yield opened


def record(journal, subject="", effect=Effect.ALLOW, **where):
    event = make_event(Decision(effect, subject=subject), Posture(), kind="tool", **where)
    return journal.record(event, DEVICE, may_repeat="id" in where)


def queued(journal):
    return [json.loads(line)["subject"] for _, line in journal.next_batch(DEVICE, 1000)]


def set_day(monkeypatch, number):
    real = time.struct_time((2030, 1, 1, 12, 0, 0, 0, 0, 0))
    moment = time.localtime(time.mktime(real) + number * 86400)
    monkeypatch.setattr(time, "gmtime", lambda *_: moment)


def test_the_log_is_private_and_has_the_fixed_keys(quiet):
    quiet.shell("touch marker")
    keys = "ts decision tool method policy_id reason args_keys mode dlp_findings tamper_detected"
    assert {*keys.split(), "audit_chain_broken"} <= quiet.events()[0].keys()
    for path in quiet.home.audit_log, quiet.home.spool:
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_the_chain_runs_on_through_daily_files_that_are_kept_30_days(laptop, journal, monkeypatch):
    for day in range(34):
        set_day(monkeypatch, day)
        record(journal, str(day))
    days = log.all_days(laptop.home.audit_log)
    lines = [path.read_bytes().strip() for path in days]
    assert [json.loads(line)["subject"] for line in lines] == [str(day) for day in range(3, 34)]
    assert days[0].name == "audit.log.2030-01-04"
    assert [json.loads(x)["prev"] for x in lines[1:]] == [sha256(x).hexdigest() for x in lines[:-1]]
    assert len(queued(journal)) == 34


def test_a_clock_set_back_overwrites_no_day(laptop, journal, monkeypatch):
    for day in 0, 1, 0, 1:
        set_day(monkeypatch, day)
        record(journal)
    assert len(log.all_days(laptop.home.audit_log)) == 4


@pytest.mark.parametrize(
    "edit",
    [
        lambda lines: [lines[0].replace(b"first", b"other"), *lines[1:]],
        lambda lines: [*lines[:-1], lines[-1].replace(b"third", b"other")],
        lambda lines: [lines[0], lines[2]],
        lambda lines: lines[:-1],
        lambda lines: lines[1:],
        lambda lines: [],
    ],
)
def test_an_edited_log_is_reported_once_and_the_queue_keeps_the_truth(laptop, journal, edit):
    for subject in "first", "second", "third":
        record(journal, subject)
    path = laptop.home.audit_log
    time.sleep(0.02)  # File times move in steps.
    path.write_bytes(b"".join(edit(path.read_bytes().splitlines(keepends=True))))
    record(journal, "fourth")
    record(journal, "fifth")
    assert [event["audit_chain_broken"] for event in laptop.events()[-2:]] == [True, False]
    assert queued(journal) == ["first", "second", "third", "fourth", "fifth"]
    assert journal.inspect(DEVICE).broken_at


def test_a_line_written_just_before_a_crash_is_queued_once(laptop, journal, monkeypatch):
    record(journal, "first")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Spool, "enqueue", lambda *_, **__: exit())
        record(journal, "second", id="b" * 32)
    record(journal, "second", id="b" * 32)
    record(journal, "third")
    assert queued(journal) == ["first", "second", "third"]
    assert_chained(laptop)


def test_a_full_spool_sheds_allows_first_and_counts_them(laptop):
    with closing(Journal(laptop.home, capacity=8000)) as journal:
        for number in range(30):
            record(journal, str(number), Effect.ALLOW if number % 10 else Effect.DENY)
        kept, head = queued(journal), journal.inspect(DEVICE)
    assert kept[:3] == ["0", "10", "20"]
    assert kept[-1] == "29"
    assert head.shed == 30 - len(kept) > 0
    assert len(laptop.events()) == 30


def test_a_full_spool_sheds_results_too_but_not_that_of_a_denied_call(laptop):
    with closing(Journal(laptop.home, capacity=8000)) as journal:
        for number in range(30):
            seen = Sighting(key=bytes([number]), route="user")
            decision = Decision(Effect.ALLOW if number % 10 else Effect.DENY, subject=str(number))
            journal.record(make_event(decision, Posture(), kind="tool"), DEVICE, sighting=seen)
            if number not in (10, 20):
                ran = Decision(Effect.ALLOW, subject=f"{number} ran")
                result = make_event(ran, Posture(), kind="result", status="ran")
                journal.settle(result, DEVICE, seen, proves_it_ran=True)
        kept = queued(journal)
    assert kept[:4] == ["0", "0 ran", "10", "20"]
    assert kept[-2:] == ["29", "29 ran"]


def test_an_event_that_can_be_kept_nowhere_is_counted(laptop, journal, monkeypatch):
    def disk_full(*_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(log, "append", disk_full)
        patch.setattr(overflow, "_PARENTS", ())
        assert not record(journal, "lost")
    assert record(journal, "kept")
    assert journal.inspect(DEVICE).lost == 1
    assert_chained(laptop)


def test_a_huge_event_is_cut_to_the_servers_limit(laptop, journal):
    record(journal, "\U0001f600" * 2000, args_keys=["é" * 100] * 500)
    assert laptop.home.audit_log.stat().st_size <= limits.EVENT_BYTES + 1
    assert laptop.events()[0]["subject"]
