import copy
from datetime import timedelta

import pytest
from django.db.models import Sum
from django.utils import timezone

from audit_ingest import store
from audit_ingest.models import Event, HourlyRollup
from audit_ingest.store.partitions import partitions
from audit_ingest.tasks import catch_up_rollups, expire_events
from audit_ingest.verification import Verification
from tests.support.server import Chain, moment

AGES = (40, 31, 29, 1, 0)


def keep(org, days, api=None):
    return (api or org.api).send("PUT", "audit/retention", {"days": days})


def fill(org):
    machine, chain = org.enroll(), Chain()
    store.cover(((timezone.now() - timedelta(days=age)).date() for age in AGES), singly=True)
    lines = [chain.line(ts=moment(days=-age), subject=str(age)) for age in AGES]
    machine.upload(*lines)
    catch_up_rollups()
    return machine, chain, lines


def ages(org):
    return [int(event["subject"]) for event in org.api.list("audit/events")]


def test_events_are_kept_for_ever_until_an_owner_says_otherwise(acme):
    fill(acme)
    expire_events()
    assert acme.api.get("audit/retention").json() == {"days": None}
    assert len(ages(acme)) == 5


def test_each_organisation_loses_only_what_it_has_chosen_to(acme, globex):
    fill(acme), fill(globex)
    assert keep(acme, 30).json() == {"days": 30}
    expire_events(), expire_events()

    assert ages(acme) == [0, 1, 29]
    assert ages(globex) == [0, 1, 29, 31, 40]
    with acme.inside():
        assert HourlyRollup.objects.aggregate(n=Sum("count")) == {"n": 3}
        assert list(Verification()) == []


@pytest.mark.django_db(transaction=True)
def test_a_partition_is_dropped_once_nobody_keeps_any_of_it(postgres, acme, globex):
    def days_held():
        today = timezone.now().date()
        held = partitions()
        return {age for age in AGES if any(p.first <= today - timedelta(age) < p.end for p in held)}

    # Other tests may have left one that spans these days.
    later = timezone.now().date() + timedelta(days=2)
    store.drop_expired({org.org: later for org in (acme, globex)})
    fill(acme), fill(globex)
    keep(acme, 2), keep(globex, 35)
    expire_events()

    assert days_held() == {31, 29, 1, 0}
    assert (ages(acme), ages(globex)) == ([0, 1], [0, 1, 29, 31])


def test_a_clones_late_event_is_stored_though_its_place_has_expired(acme, machine, chain):
    clone = copy.copy(chain)
    machine.upload(*chain.lines(3, ts=moment(days=-40), subject="40"))
    keep(acme, 30)
    expire_events()

    late = clone.line(ts=moment(days=-35), subject="35")
    assert [machine.upload(late)["stored"] for _ in range(2)] == [1, 0]
    assert ages(acme) == [35]


def test_a_back_dated_event_that_expires_excuses_no_other(acme, machine, chain):
    machine.upload(*chain.lines(4), chain.line(ts=moment(days=-9)), chain.line())
    keep(acme, 2)
    expire_events()
    with acme.inside():
        assert list(Verification()) == []
        Event.objects.filter(seq=2).delete()
        missing = [(p.first_seq, p.last_seq) for p in Verification() if p.kind == "missing"]
    assert (2, 2) in missing


def test_a_stream_goes_on_unflagged_after_all_of_it_has_expired(acme, machine, chain):
    machine.upload(chain.line(ts=moment(days=-9)))
    keep(acme, 2)
    expire_events()
    new = chain.lines(2)
    machine.upload(new[0])
    machine.upload(*new)

    assert [event["flag"] for event in acme.api.list("audit/events")] == ["", ""]
    with acme.inside():
        assert list(Verification()) == []


def test_a_clock_set_back_cannot_make_an_event_expire_unseen(acme, machine, chain):
    keep(acme, 30)
    machine.upload(chain.line(ts=moment(days=-60), subject="60"))
    expire_events()
    assert ages(acme) == [60]


def test_only_an_owner_sets_it_and_the_log_has_it(acme):
    assert keep(acme, 30, acme.api_for(acme.member("admin"))).status_code == 403
    keep(acme, 30), keep(acme, 30), keep(acme, None)

    changes = [each for each in acme.api.list("admin-log") if each["action"] == "org.retention"]
    assert [(each["before"], each["after"]) for each in changes] == [
        ({"days": 30}, {"days": None}),
        ({"days": None}, {"days": 30}),
    ]


@pytest.mark.parametrize("days", [0, -1, 3651, "soon", 1.5, True])
def test_a_bad_number_of_days_changes_nothing(acme, days):
    assert keep(acme, days).status_code == 400
    assert acme.api.get("audit/retention").json() == {"days": None}
