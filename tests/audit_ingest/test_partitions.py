from datetime import timedelta

import pytest
from django.utils import timezone

from audit_ingest.store import reading
from audit_ingest.store.partitions import partitions
from audit_ingest.tasks import make_partitions
from tests.support.server import Chain, at_once, finding, moment


def subjects(org, **filters):
    return [event["subject"] for event in org.api.list("audit/events", **filters)]


def test_partitions_are_made_a_week_ahead_and_only_once(postgres):
    make_partitions()
    made = partitions()
    make_partitions()

    assert partitions() == made
    for ahead in range(8):
        day = timezone.now().date() + timedelta(days=ahead)
        assert [each.end - each.first for each in made if each.first == day] == [timedelta(days=1)]


def test_wrong_clocks_cannot_make_a_partition_for_each_day(postgres, acme, machine, chain):
    make_partitions()
    before = len(partitions())
    machine.upload(*(chain.line(ts=moment(days=-days)) for days in range(1, 300, 3)))

    assert len(partitions()) <= before + 1
    assert len(subjects(acme)) == 100


@pytest.mark.django_db(transaction=True)
def test_devices_that_need_one_new_partition_at_once_are_all_stored(acme):
    uploads = [(acme.enroll(), Chain().line(ts=moment(days=-200))) for _ in range(6)]
    receipts = at_once(*(lambda m=machine, line=line: m.upload(line) for machine, line in uploads))
    assert [receipt["stored"] for receipt in receipts] == [1] * 6


def test_events_that_arrive_weeks_late_take_their_place_in_time(acme, machine, chain):
    machine.upload(Chain().line(subject="today"))
    late = [chain.line(ts=moment(days=-days), subject=str(days)) for days in (90, 45, 21, 9, 3, 1)]
    machine.upload(*late)

    assert machine.upload(*late)["duplicates"] == 6
    assert subjects(acme, limit=2) == ["today", "1", "3", "9", "21", "45", "90"]
    assert subjects(acme, since=moment(days=-50), until=moment(days=-5)) == ["9", "21", "45"]
    oldest = acme.api.list("audit/events")[-1]
    assert acme.api.get(f"audit/events/{oldest['event_id']}").json()["subject"] == "90"


@pytest.mark.parametrize("claimed", ["1970-01-01T00:00:00Z", "2999-01-01T00:00:00Z"])
def test_a_resend_with_a_wrong_clock_is_known_on_a_later_day(
    acme, machine, chain, claimed, monkeypatch
):
    line = chain.line(ts=claimed)
    machine.upload(line)
    later = timezone.now() + timedelta(days=3)
    monkeypatch.setattr(timezone, "now", lambda: later)

    assert machine.upload(line)["duplicates"] == 1
    assert len(subjects(acme)) == 1


@pytest.mark.parametrize("filters", [{"q": "NEEDLE"}, {"q": "e-1"}, {"detector": "aws"}], ids=str)
@pytest.mark.parametrize("probed", [1, 7, 5000])
def test_a_search_finds_the_same_by_probe_and_by_index(
    acme, globex, machine, chain, monkeypatch, filters, probed
):
    monkeypatch.setattr(reading, "_PROBED_ROWS", probed)
    globex.enroll().upload(Chain().line(subject="needle-1 theirs", dlp_findings=[finding("aws")]))
    wanted = []
    # Several share a moment, and so stand on both sides of the probe's edge.
    for ts in [moment(hours=-hours) for hours in (2000, 400, 100, 30, 3, 2, 1)]:
        for _ in range(2):
            wanted.insert(0, f"needle-1{chain.seq}")
            hit = chain.line(ts=ts, subject=wanted[0], dlp_findings=[finding("aws")])
            machine.upload(hit, chain.line(ts=ts, subject="hay", dlp_findings=[finding("other")]))

    assert subjects(acme, limit=3, **filters) == wanted
