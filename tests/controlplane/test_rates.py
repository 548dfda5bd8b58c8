"""The limits of one process, on a clock that stands still until a test moves it."""

import random
from contextlib import ExitStack
from types import SimpleNamespace
from uuid import UUID

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import RequestFactory

from controlplane.errors import TooFast
from controlplane.rates import limit as counting
from controlplane.rates.address import address_of
from controlplane.rates.admission import Door, door
from controlplane.rates.limit import Limit
from tests.support.server import Api, Chain, Http, try_enroll


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(counting, "time", clock)
    return clock


@pytest.fixture
def set_limits(monkeypatch):
    def set_limits(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"CHECKREIN_{name.upper()}", str(value))
        door.cache_clear()

    yield set_limits
    door.cache_clear()


def statuses(count, request):
    return [request().status_code for _ in range(count)]


def wait_in(response):
    assert (response.status_code, response.json()["code"]) == (429, "rate_limited")
    seconds = int(response["Retry-After"])
    assert 1 <= seconds <= 60
    return seconds


def poller(machine):
    held = {"If-None-Match": machine.get("assignment")["ETag"], "Checkrein-Sequence": "1"}
    return lambda: machine.get("assignment", headers=held)


def batch(lines):
    return b"\n".join(lines)


@pytest.mark.parametrize("rate", [2, 7, 60, 1200])
def test_a_flood_gets_one_minutes_worth_at_once_and_then_the_rate(clock, rate):
    limit, chance, start, admitted = Limit("test", rate, ""), random.Random(rate), clock.now, 0
    while clock.now < start + 180:
        try:
            limit.check("key")
        except TooFast:
            assert admitted > rate * (1 + (clock.now - start) / 60) - 1.001
            # Never so long that the allowance fills up, and time is wasted.
            clock.now += chance.uniform(0, 60 / rate)
        else:
            limit.charge("key")
            admitted += 1
            assert admitted <= rate * (1 + (clock.now - start) / 60) + 0.001


def test_memory_is_bounded_and_new_keys_do_not_wash_out_a_flooder(monkeypatch):
    monkeypatch.setattr(counting, "MOST_KEYS", 10)
    limit = Limit("test", 1, "")
    limit.charge("flooder")
    for number in range(100):
        limit.charge(str(number))
        with pytest.raises(TooFast):
            limit.check("flooder")
    assert len(limit) == len(limit.take_unshared()) == 10


def test_what_others_spent_counts_and_a_redis_that_forgot_forgives_nothing():
    limit = Limit("test", 60, "")
    limit.charge("key")
    assert limit.take_unshared() == {"key": 1}
    limit.charge("key")
    for owed_to_all in 59, 0:
        limit.learn("key", owed_to_all)
        with pytest.raises(TooFast):
            limit.check("key")


def test_a_device_that_waits_as_told_has_room_for_a_whole_round(machine, chain, clock, set_limits):
    poll = poller(machine)
    set_limits(device_rate=12)
    assert statuses(12, poll) == [304] * 12
    wait_in(machine.heartbeat())
    clock.now += wait_in(poll())
    assert poll().status_code == 304
    assert machine.upload(chain.line())["stored"] == 1
    assert machine.heartbeat().status_code == 204


def test_a_flooding_device_costs_no_query_and_none_of_its_organisations_allowance(
    acme, machine, set_limits, django_assert_num_queries
):
    flood, neighbour = poller(machine), poller(acme.enroll())
    set_limits(device_rate=5, org_rate=10)
    assert statuses(5, flood) == [304] * 5
    with django_assert_num_queries(0):
        assert statuses(20, flood) + statuses(20, machine.heartbeat) == [429] * 40
    assert statuses(5, neighbour) == [304] * 5


def test_an_organisations_devices_share_an_allowance_that_is_no_other_tenants(
    acme, globex, machine, set_limits
):
    poll, second, outsider = poller(machine), acme.enroll(), globex.enroll()
    set_limits(org_rate=4)
    assert statuses(2, poll) + statuses(2, second.heartbeat) == [304, 304, 204, 204]
    assert wait_in(poll()) == wait_in(second.heartbeat())
    assert outsider.heartbeat().status_code == 204
    assert acme.api.get("devices").status_code == 200


def test_events_past_the_limit_are_refused_whole_and_policies_still_flow(
    acme, globex, clock, set_limits
):
    *four, fifth = (acme.enroll() for _ in range(5))
    set_limits(event_rate=40)
    for machine in four:
        machine.upload(*Chain().lines(10))
        assert "A device may send 10 events" in machine.post("events", b"{}").json()["detail"]
    lines = Chain().lines(3)
    seconds = wait_in(fifth.post("events", batch(lines)))
    assert fifth.assignment().sequence == 1
    assert globex.enroll().upload(Chain().line())["stored"] == 1
    clock.now += seconds
    assert fifth.upload(*lines)["stored"] == 3


def test_a_batch_larger_than_the_limit_gets_through(machine, chain, clock, set_limits):
    set_limits(event_rate=4)
    assert machine.upload(*chain.lines(50))["stored"] == 50
    for _ in range(2):
        clock.now += wait_in(machine.post("events", b""))
    assert machine.upload(*chain.lines(50))["stored"] == 50


def test_uploads_in_progress_are_capped_and_a_failed_one_frees_its_place(acme, globex, set_limits):
    first, second, third = (acme.enroll() for _ in range(3))
    set_limits(org_uploads=2)
    with ExitStack() as in_progress:
        in_progress.enter_context(door().upload(UUID(first.id), acme.org.id))
        wait_in(first.post("events", b""))
        damaged = second.post("events", b"?", headers={"Content-Encoding": "gzip"})
        assert damaged.status_code == 400
        in_progress.enter_context(door().upload(UUID(second.id), acme.org.id))
        wait_in(third.post("events", b""))
        assert third.heartbeat().status_code == 204
        assert globex.enroll().upload(Chain().line())["stored"] == 1
    assert third.upload(Chain().line())["stored"] == 1


def test_the_admin_api_is_limited_for_each_organisation(acme, globex, machine, set_limits):
    set_limits(api_rate=2)
    assert statuses(2, lambda: acme.api.get("devices")) == [200, 200]
    assert wait_in(acme.api_for(acme.owner).get("policies")) == 60
    assert globex.api.get("devices").status_code == 200
    assert machine.heartbeat().status_code == 204


def test_unknown_credentials_never_lock_out_good_ones_at_their_address(acme, machine, set_limits):
    revoked = acme.enroll()
    acme.api.post(f"devices/{revoked.id}/revoke")
    set_limits(enroll_rate=3, device_rate=2)
    guesses = [
        lambda: try_enroll("wrong"),
        lambda: Http("/device/v1/", "wrong").get("assignment"),
        lambda: Api("wrong").get("devices"),
    ]
    assert [guess().status_code for guess in guesses] == [401] * 3
    assert [wait_in(guess()) for guess in guesses] == [60] * 3
    assert "does not know that enrollment key" in guesses[0]().json()["detail"]

    assert statuses(5, lambda: try_enroll(acme.enrollment_key)) == [201] * 5
    assert machine.heartbeat().status_code == 204
    assert acme.api.get("devices").status_code == 200
    assert statuses(3, revoked.heartbeat) == [401, 401, 429]


def test_a_leaked_key_cannot_use_up_its_organisations_allowance(acme, machine, set_limits):
    set_limits(org_rate=8)
    assert statuses(9, lambda: try_enroll(acme.enrollment_key)) == [201] * 2 + [429] * 7
    assert statuses(6, machine.heartbeat) == [204] * 6


def test_zero_is_no_limit(machine, set_limits):
    set_limits(device_rate=0, org_rate=0, event_rate=0, org_uploads=0)
    assert statuses(3, lambda: machine.post("events", Chain().line())) == [200] * 3


@pytest.mark.parametrize("value", ["-1", "1.5", "many", "1,200", "9" * 30])
def test_a_bad_limit_is_refused_by_name(set_limits, value):
    set_limits(event_rate=value)
    with pytest.raises(ImproperlyConfigured, match="CHECKREIN_EVENT_RATE must be a whole number"):
        Door()


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "", "127.0.0.1"),
        (1, "198.51.100.9, 192.0.2.1", "192.0.2.1"),
        (2, "198.51.100.9, 192.0.2.1:4711, 10.0.0.1", "192.0.2.1"),
        (2, "192.0.2.1", "127.0.0.1"),
        (1, "[2001:db8::5]:443", "2001:db8::/64"),
        (1, "::ffff:192.0.2.1", "192.0.2.1"),
        (1, "nonsense", "unknown"),
    ],
)
def test_only_our_own_proxies_name_an_address(settings, proxies, forwarded, address):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies
    assert address_of(RequestFactory().get("/", headers={"X-Forwarded-For": forwarded})) == address


def test_signing_in_survives_a_proxy_that_is_missing(client, db, settings):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 2
    guess = {"login": "a@example.com", "password": "wrong"}
    response = client.post("/accounts/login/", guess, headers={"X-Forwarded-For": "192.0.2.1"})
    assert response.context["form"].errors
