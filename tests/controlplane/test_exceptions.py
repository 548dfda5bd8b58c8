import secrets
from datetime import timedelta

import pytest
from django.utils import timezone

from agent_client.allowances.grants import address_digest
from bundles.groups import create_group
from bundles.publishing import create_policy
from controlplane.exceptions import inbox
from controlplane.exceptions.models import ExceptionRequest, Grant
from controlplane.fleet.devices import move_device
from controlplane.fleet.groups import delete_group, move_devices
from controlplane.fleet.models import Device
from tests.frontend.events import DENIAL
from tests.support.server import Chain, at_once, moment

CALL = "ab" * 16


def file(machine, fingerprint=CALL, denial=(), **report):
    denial = {**DENIAL, "id": "event-1", "fingerprint": fingerprint, **dict(denial)}
    report = {"version": 1, "denial": denial, "reason": "A download", "user": "dev", **report}
    return machine.post("exception-requests", report)


def decide(api, filed, verb="approve", **body):
    return api.post(f"exception-requests/{filed.json()['id']}/{verb}", body)


def from_event(org, machine, api=None, event=(), **body):
    machine.upload(Chain().line(**{**DENIAL, "fingerprint": CALL, **dict(event)}))
    path = f"audit/events/{org.api.list('audit/events')[0]['event_id']}/exception"
    return lambda: (api or org.api).post(path, {"reason": "A download", **body})


def held(machine):
    return [grant["rule"] for grant in machine.assignment().exceptions]


def regroup(org, group, *machines):
    org.call(move_devices, device_ids=[machine.id for machine in machines], group=group)


def logged(org):
    return [e["action"] for e in org.api.list("admin-log") if e["action"].startswith("exception")]


def test_an_approval_is_signed_for_its_device_until_it_is_revoked(acme, machine):
    other = acme.enroll()
    assert held(machine) == []
    approved = decide(acme.api, file(machine), note="Fine").json()
    [grant] = machine.assignment().exceptions
    assert (grant["kind"], grant["fingerprint"], grant["layer"]) == ("once", CALL, "organisation")
    assert held(other) == []
    assert other.get("exception-requests/recent").json() == {"results": []}
    assert approved["client_too_old"]
    assert [each["id"] for each in acme.api.list("exceptions", active=True)] == [grant["id"]]

    for _ in range(2):
        assert acme.api.post(f"exceptions/{grant['id']}/revoke").json()["status"] == "revoked"
    assert held(machine) == acme.api.list("exceptions", active=True) == []
    assert logged(acme) == ["exception.revoke", "exception.approve"]


def test_a_groups_exception_follows_membership(acme, machine):
    group, newcomer = acme.call(create_group, slug="data"), acme.enroll()
    filed = file(machine)
    assert "in no group" in decide(acme.api, filed, scope="group").json()["detail"]
    regroup(acme, group, machine)
    assert held(machine) == []
    assert decide(acme.api, filed, scope="group").json()["exception"]["group"] == "data"
    assert (held(machine), held(newcomer)) == (["no-curl"], [])
    regroup(acme, group, newcomer)
    regroup(acme, None, machine)
    assert (held(machine), held(newcomer)) == ([], ["no-curl"])

    regroup(acme, None, newcomer)
    acme.call(delete_group, group=group)
    assert acme.api.list("exceptions", active=True) == []
    regroup(acme, acme.call(create_group, slug="data"), newcomer)
    assert held(newcomer) == []


def test_an_exception_stays_with_the_policy_whose_rule_it_lifts(acme, machine):
    regroup(acme, acme.call(create_group, slug="data"), machine)
    decide(acme.api, file(machine), scope="device")
    decide(acme.api, file(machine, "cd" * 16, {"layer": "group", "policy_id": "no-ssh"}))
    waiting = file(machine, "ef" * 16)
    assert sorted(held(machine)) == ["no-curl", "no-ssh"]
    regroup(acme, acme.call(create_group, slug="web"), machine)
    assert held(machine) == ["no-curl"]
    policy = acme.call(create_policy, slug="strict", name="Strict")
    with acme.inside():
        move_device(actor=acme.actor, device=Device.objects.get(), policy=policy)
    assert held(machine) == []
    assert decide(acme.api, waiting).status_code == 409


def test_only_its_own_device_spends_a_grant_and_a_resend_counts_once(acme, machine, chain):
    name = decide(acme.api, file(machine)).json()["exception"]["id"]
    acme.enroll().upload(Chain().line(exceptions=[name]))
    assert held(machine) == ["no-curl"]
    use = chain.line(exceptions=[name, name, "no id"])
    machine.upload(use)
    machine.upload(use)
    [grant] = acme.api.list("exceptions")
    assert (grant["uses"], grant["status"], held(machine)) == (1, "used", [])
    assert file(machine).json()["exception"]["status"] == "used"
    assert file(machine, denial={"id": "event-2"}).status_code == 201


def test_expiry_is_bounded_and_a_request_lapses(acme, machine):
    filed, forgotten = file(machine), file(machine, "cd" * 16)
    for days in -1, 91:
        assert decide(acme.api, filed, expires_at=moment(days=days)).status_code == 400
    assert decide(acme.api, filed, expires_at=moment(days=89)).status_code == 200
    with acme.inside():
        Grant.objects.update(expires_at=timezone.now())
        ExceptionRequest.objects.update(created_at=timezone.now() - timedelta(days=7))
    assert held(machine) == acme.api.list("exception-requests", state="pending") == []
    assert "lapsed" in decide(acme.api, forgotten).json()["detail"]
    assert file(machine, "cd" * 16).status_code == 201


def test_a_device_cannot_flood_the_inbox(acme, machine):
    assert [file(machine, reason=f"Try {n}").status_code for n in range(3)] == [201, 200, 200]
    assert [each["reason"] for each in acme.api.list("exception-requests")] == ["Try 2"]
    statuses = [file(machine, secrets.token_hex(16)).status_code for _ in range(inbox.MOST_PENDING)]
    assert statuses == [201] * (inbox.MOST_PENDING - 1) + [429]
    for _ in range(inbox.MOST_IN_A_DAY - inbox.MOST_PENDING + 1):
        with acme.inside():
            ExceptionRequest.objects.update(decision="declined")
        last = file(machine, secrets.token_hex(16))
    assert "in 24 hours" in last.json()["detail"]
    assert len(acme.api.list("exception-requests")) == inbox.MOST_IN_A_DAY
    assert file(acme.enroll()).status_code == 201


def test_a_bad_request_is_refused_and_odd_text_is_kept(acme, machine):
    for bad in (
        {"version": 2},
        {"reason": " "},
        {"reason": 7},
        {"addresses": "x"},
        {"fingerprint": ""},
        {"fingerprint": "z" * 32},
        {"denial": {"layer": "user"}},
        {"denial": {"layer": "group"}},
        {"denial": {"policy_id": "core.self:command"}},
        {"denial": {"policy_id": "checkrein:tamper"}},
        {"denial": {"policy_id": "x" * 256}},
        {"denial": {"policy_id": "rule-3"}},
        {"denial": {"dlp_findings": [{"rule_id": 7}]}},
    ):
        assert file(machine, **bad).status_code == 400, bad
    odd = {"subject": "\0\ud800" + "x" * 5000, "ts": "0001-01-01T00:00:00+14:00"}
    assert file(machine, denial=odd).json()["subject"].startswith("\ufffd\ufffdx")
    assert machine.get("exception-requests/recent", code="\0").json() == {"results": []}


@pytest.mark.parametrize("sign", ["git", "CORP\\First_Last", "firstlast"])
def test_nobody_approves_their_own_request_unless_they_are_the_only_admin(acme, machine, sign):
    own = acme.api_for(acme.member("admin", "first.last"))
    digest = address_digest(str(acme.org.id), " First.Last@acme.example")
    filed = file(machine, **({"addresses": [digest]} if sign == "git" else {"user": sign}))
    refused = decide(own, filed)
    assert (refused.status_code, held(machine)) == (403, [])
    assert "Another admin" in refused.json()["detail"]

    acme.member("viewer")
    with acme.inside():
        acme.owner.membership.delete()
    assert decide(own, filed).status_code == 200


def test_from_an_event_the_only_admin_grants_their_own_in_one_step_and_once(acme):
    machine = acme.enroll(user="owner")
    send = from_event(acme, machine)
    assert [send().status_code for _ in range(2)] == [201, 201]
    assert held(machine) == ["no-curl"]


def test_from_an_event_ones_own_device_takes_another_admin(acme):
    machine, admin = acme.enroll(user="owner"), acme.api_for(acme.member("admin"))
    send = from_event(acme, machine, scope="device")
    filed = send()
    assert (filed.status_code, send().json()["id"], held(machine)) == (202, filed.json()["id"], [])
    assert decide(acme.api, filed).status_code == 403
    assert from_event(acme, machine, admin)().json()["id"] == filed.json()["id"]
    assert (held(machine), logged(acme)) == (
        ["no-curl"],
        ["exception.approve", "exception.request"],
    )


@pytest.mark.parametrize("terms", [{"ask_another": True}, {"scope": "group"}])
def test_whoever_files_from_an_event_cannot_approve_it(acme, machine, terms):
    admin = acme.api_for(acme.member("admin"))
    regroup(acme, acme.call(create_group, slug="data"), machine, acme.enroll(user="owner"))
    filed = from_event(acme, machine, **terms)()
    assert "you filed it" in decide(acme.api, filed).json()["detail"]
    assert from_event(acme, machine)().status_code == 202
    assert decide(admin, filed).status_code == 200


def test_an_event_must_be_a_denial_that_can_be_lifted(acme, machine):
    for event in {"decision": "allow"}, {"kind": "output"}, {"policy_id": "core.self:state"}:
        assert from_event(acme, machine, event=event)().status_code == 400
    old = {"fingerprint": None}
    assert "too old" in from_event(acme, machine, event=old)().json()["detail"]
    assert from_event(acme, machine, event=old, scope="device")().status_code == 201


def test_a_reader_and_an_outsider_decide_nothing(acme, globex, machine):
    filed, reader = file(machine), acme.api_for(acme.owner, ["audit:read", "devices:write"])
    for verb in "approve", "decline":
        assert [decide(api, filed, verb).status_code for api in (reader, globex.api)] == [403, 404]
    name = decide(acme.api, filed).json()["exception"]["id"]
    globex.enroll().upload(Chain().line(exceptions=[name]))
    assert globex.api.post(f"exceptions/{name}/revoke").status_code == 404
    assert globex.api.list("exception-requests") == globex.api.list("exceptions") == []
    assert held(machine) == ["no-curl"]


@pytest.mark.django_db(transaction=True)
def test_of_those_who_act_at_once_one_files_and_one_decides(acme, machine):
    filed = at_once(*[lambda: file(machine)] * 4)
    assert sorted(each.status_code for each in filed) == [200, 200, 200, 201]
    verbs = "approve", "decline", "approve"
    answers = at_once(*(lambda verb=verb: decide(acme.api, filed[0], verb) for verb in verbs))
    assert sorted(each.status_code for each in answers) == [200, 409, 409]
    assert len(logged(acme)) == 1
