from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.server import Http, deny, verbs_sent


@pytest.fixture
def held(machine):
    return {"If-None-Match": machine.get("assignment")["ETag"], "Checkrein-Sequence": "1"}


def test_it_is_one_read(machine, held):
    with verbs_sent() as sent:
        response = machine.get("assignment", headers=held)

    assert response.status_code == 304
    assert (response["ETag"], response["Checkrein-Poll"]) == (
        held["If-None-Match"],
        "active=4, idle=60",
    )
    assert sent == ["SELECT"]


@pytest.mark.parametrize(
    "change",
    [
        lambda org, machine: org.api.publish(deny("curl")),
        lambda org, machine: org.api.post(f"devices/{machine.id}/quarantine", {"reason": "Lost"}),
        lambda org, machine: org.api.post("fleet/quarantine", {"reason": "Incident"}),
        lambda org, machine: org.api.post("signing-keys/rotate", {"purpose": "online"}),
    ],
)
def test_a_change_is_never_hidden(acme, machine, held, change):
    assert change(acme, machine).status_code < 300
    assert machine.get("assignment", headers=held).status_code == 200


def test_a_day_old_assignment_is_renewed(machine, held, monkeypatch):
    later = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert machine.assignment(held).sequence == 2


def test_the_right_etag_is_no_credential(acme, globex, machine, held):
    assert Http(machine.prefix, "").get("assignment", headers=held).status_code == 401
    assert globex.enroll().get("assignment", headers=held).status_code == 200
    acme.api.post(f"devices/{machine.id}/revoke")
    assert machine.get("assignment", headers=held).status_code == 401
