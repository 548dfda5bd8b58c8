import hashlib
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from agent_client.trust.documents import digest
from agent_client.trust.dsse import Envelope
from bundles.models import Assignment
from tests.support.server import at_once, deny


def holding(response, sequence):
    return {"If-None-Match": response["ETag"], "Checkrein-Sequence": str(sequence)}


def test_an_assignment_names_its_device_and_the_exact_bundle(machine):
    assignment = machine.assignment()
    payload = Envelope.parse(machine.get(f"bundles/{assignment.bundle_digest}").content).payload
    assert (assignment.device, assignment.org) == (machine.id, machine.root.org)
    assert (assignment.bundle_digest, assignment.bundle_size) == (digest(payload), len(payload))


def test_every_get_has_an_etag_and_honours_it(machine):
    for path in ("root", "assignment", f"bundles/{machine.assignment().bundle_digest}"):
        response = machine.get(path)
        assert response["ETag"] == f'"{hashlib.sha256(response.content).hexdigest()}"'
        for held in (response["ETag"], f"W/{response['ETag']}"):
            again = machine.get(path, headers={"If-None-Match": held})
            assert (again.status_code, again["ETag"]) == (304, response["ETag"])


def test_the_sequence_rises_with_a_publish_and_with_a_move(acme, machine):
    assert machine.assignment().sequence == 1
    acme.api.publish(deny("rm"))
    assert machine.assignment().sequence == 2
    acme.api.post("policies", {"slug": "ci"})
    acme.api.send("PATCH", f"devices/{machine.id}", {"policy": "ci"})
    assert (machine.assignment().sequence, machine.bundle().slug) == (3, "ci")


def test_an_assignment_is_signed_again_daily(acme, machine):
    first = machine.assignment()
    with acme.inside():
        Assignment.objects.update(issued_at=timezone.now() - timedelta(hours=25))
    second = machine.assignment()
    assert (second.sequence, second.bundle_digest) == (2, first.bundle_digest)


def test_a_restored_server_signs_above_the_devices_sequence(machine):
    machine.assignment()
    assert machine.assignment({"Checkrein-Sequence": "40"}).sequence == 41
    assert machine.assignment({"Checkrein-Sequence": "41"}).sequence == 41


def test_a_restored_server_does_not_offer_other_bytes_under_the_held_sequence(machine):
    machine.assignment()
    assert machine.assignment({"Checkrein-Sequence": "1", "If-None-Match": '"lost"'}).sequence == 2


@pytest.mark.parametrize("held", ["-1", "x", "9" * 30, "²"])
def test_a_malformed_sequence_is_a_400(machine, held):
    assert machine.get("assignment", headers={"Checkrein-Sequence": held}).status_code == 400


@pytest.mark.django_db(transaction=True)
def test_polls_at_once_get_the_same_bytes(machine):
    responses = at_once(*[lambda: machine.get("assignment")] * 5)
    assert len({(response.status_code, response.content) for response in responses}) == 1
    assert machine.assignment().sequence == 1


def test_another_organisations_bundle_is_not_found(globex, machine):
    theirs = globex.enroll().assignment().bundle_digest
    assert machine.get(f"bundles/{theirs}").status_code == 404


def test_the_listing_sets_wanted_against_active(acme, globex, machine):
    def state():
        device = acme.api.get(f"devices/{machine.id}").json()
        return device["wanted_version"], device["active_version"], device["up_to_date"]

    assert state() == (1, None, False)
    machine.heartbeat(bundle_digest=machine.assignment().bundle_digest)
    assert state() == (1, 1, True)
    acme.api.publish(deny("rm"))
    assert state() == (2, 1, False)
    machine.heartbeat(bundle_digest=globex.enroll().assignment().bundle_digest)
    assert state() == (2, None, False)


def test_the_listing_takes_the_same_queries_for_any_fleet(acme, machine):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            acme.api.list("devices")
        return len(captured)

    queries()  # The token's first use is a write.
    for_one = queries()
    for _ in range(10):
        acme.enroll()
    assert queries() == for_one
