"""The API and the page for signing keys."""

import pytest
from django.urls import reverse

from bundles.keys import root_chain
from tests.frontend.world import signed_in
from tests.support.server import at_once, deny


def active(org, purpose):
    keys = org.api.list("signing-keys")
    return next(key for key in keys if (key["purpose"], key["status"]) == (purpose, "active"))


def test_a_rotation_is_listed_and_logged(acme):
    before = active(acme, "online")
    answer = acme.api.post("signing-keys/rotate", {"purpose": "online"}).json()
    assert (answer["version"], answer["cause"]) == (2, "online_rotated")
    assert [root["version"] for root in acme.api.list("roots", limit=1)] == [2, 1]
    entry = acme.api.list("admin-log")[0]
    assert entry["action"] == "signing_key.rotate"
    assert entry["before"]["online_key"] == before["fingerprint"]
    assert entry["after"]["online_key"] == active(acme, "online")["fingerprint"]
    assert entry["before"]["root_key"] == entry["after"]["root_key"]


def test_revoking_twice_adds_one_root(acme):
    path = f"signing-keys/{active(acme, 'online')['id']}/revoke"
    for _ in range(2):
        assert acme.api.post(path, {"reason": "In a ticket"}).json()["status"] == "revoked"
    assert len(acme.api.list("roots")) == 2
    assert acme.api.list("admin-log")[0]["after"]["reason"] == "In a ticket"


def test_only_an_owner_changes_keys_and_only_their_own(acme, globex):
    revoke = f"signing-keys/{active(acme, 'root')['id']}/revoke"
    narrow = acme.api_for(acme.owner, scopes=["policies:write", "devices:read"])
    for api in acme.api_for(acme.member("admin")), narrow:
        assert api.get("signing-keys").status_code == 200
        assert api.post("signing-keys/rotate", {"purpose": "root"}).status_code == 403
        assert api.post(revoke, {}).status_code == 403
    assert globex.api.post(revoke, {}).status_code == 404
    assert acme.api.post("signing-keys/rotate", {"purpose": "recovery"}).status_code == 400
    assert len(acme.api.list("roots")) == 1


@pytest.mark.django_db(transaction=True)
def test_rotations_publishes_and_polls_at_once_leave_a_chain_that_verifies(rig):
    laptop, api, machine = rig.laptop(), rig.org.api, rig.org.enroll()
    answers = at_once(
        *[lambda: api.post("signing-keys/rotate", {"purpose": "root"})] * 3,
        lambda: api.publish(deny("curl")),
        lambda: machine.get("assignment"),
    )
    assert [answer.status_code for answer in answers] == [200] * 5
    with rig.org.inside():
        assert len(root_chain()) == 4
    assert laptop.sync().errors == []
    assert "no-curl" in laptop.shell("curl x").stderr


def test_the_page_rotates_and_revokes_for_an_owner_alone(rig):
    acme = rig.org
    with rig.lost():
        laptop = rig.laptop()
    laptop.sync()
    page = reverse("signing-keys", args=[acme.org.slug])
    owner, admin = (signed_in(each.membership.user) for each in (acme.owner, acme.member("admin")))
    text = admin.get(page).text
    assert "1 device recovered" in text
    assert "Revoke" not in text and "Rotate online key" not in text
    assert admin.post(f"{page}rotate/", {"purpose": "online"}).status_code == 403

    assert "take root v2" in owner.post(f"{page}rotate/", {"purpose": "root"}, follow=True).text
    assert "Back up now" in owner.post(f"{page}{rig.key('root').id}/revoke/", follow=True).text
    assert rig.root_version() == 3
