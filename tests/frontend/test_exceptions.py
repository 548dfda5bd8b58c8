from audit_ingest.models import Event
from controlplane.exceptions.models import ExceptionRequest, Grant
from frontend.templatetags.untrusted import visible
from tests.frontend.events import HOSTILE
from tests.frontend.world import CALL

TERMS = {"scope": "device", "hours": "8"}


def test_a_request_is_approved_used_and_revoked(ours):
    device = ours.enroll(client_version="0.2.0")
    ours.send(device, CALL)
    filed = ours.request_exception(device)
    page = ours.url("exception-request", filed.id)
    assert page in ours.viewer.get(ours.url("exceptions")).text
    assert "1 request waiting" in ours.viewer.get(ours.url("device", device.id)).text
    assert "/approve/" not in ours.viewer.get(page).text
    text = ours.admin.get(page).text
    assert ours.url("event", ours.get(Event).id) in text
    assert "too old" not in text
    assert 'value="group"' not in text

    approve = ours.url("exception-approve", filed.id)
    refused = ours.admin.post(approve, TERMS | {"scope": "group", "note": "My words"})
    assert refused.status_code == 400
    assert "in no group" in refused.text
    assert "My words" in refused.text
    assert ours.admin.post(approve, TERMS).url == page
    assert "already approved by admin@" in ours.owner.post(approve, TERMS).text

    grant = ours.get(Grant)
    ours.send(device, {"decision": "allow", "subject": "curl used", "exceptions": [str(grant.id)]})
    uses = f"{ours.url('audit')}?exception={grant.id}"
    for url in page, ours.url("exceptions-active"), ours.url("device", device.id):
        text = ours.viewer.get(url).text
        assert f'"{uses}">1 use<' in text
        assert "/revoke/" not in text
    assert "curl used" in ours.viewer.get(uses).text
    assert page in ours.viewer.get(ours.url("event", ours.get(Event, decision="allow").id)).text

    ours.owner.post(ours.url("exception-revoke", grant.id))
    assert page not in ours.viewer.get(ours.url("exceptions-active")).text
    assert ">revoked<" in ours.viewer.get(ours.url("exceptions-history")).text


def test_ones_own_request_can_only_be_withdrawn(ours):
    filed = ours.request_exception(ours.enroll(user="admin", client_version="0.1.0"))
    text = ours.admin.get(ours.url("exception-request", filed.id)).text
    assert "Another admin has to approve it" in text
    assert "too old for exceptions" in text
    assert "/approve/" not in text
    assert ours.admin.post(ours.url("exception-approve", filed.id), TERMS).status_code == 403
    ours.admin.post(ours.url("exception-decline", filed.id), {"note": "Not needed"})
    assert ours.get(ExceptionRequest, decision="declined").note == "Not needed"


def test_from_an_event(ours):
    ours.send(ours.enroll(user="admin"), CALL, {"layer": "user"})
    event, local = (ours.get(Event, layer=layer) for layer in ("organisation", "user"))
    form = ours.url("exception-from-event", event.id)
    assert form in ours.admin.get(ours.url("event", event.id)).text
    assert form not in ours.viewer.get(ours.url("event", event.id)).text
    assert "Make an exception" not in ours.admin.get(ours.url("event", local.id)).text
    elsewhere = ours.admin.get(ours.url("exception-from-event", local.id))
    assert elsewhere.url == ours.url("event", local.id)
    assert ">Grant<" not in ours.admin.get(form).text
    assert ours.admin.post(form, TERMS).status_code == 400

    filed = ours.admin.post(form, TERMS | {"reason": "Mine"})
    assert ours.all(Grant) == []
    assert 'value="device" selected' in ours.owner.get(filed.url).text
    ours.owner.post(form, TERMS | {"reason": "Theirs"})
    assert ours.get(Grant).scope == "device"


def test_what_a_device_typed_stays_text(ours):
    device = ours.enroll(HOSTILE, user=HOSTILE, client_version=HOSTILE)
    texts = dict.fromkeys(("policy_id", "reason", "tool", "subject", "agent", "cwd"), HOSTILE)
    denial = texts | {"dlp_findings": [{"rule_id": HOSTILE}]}
    ours.request_exception(device, HOSTILE)
    filed = ours.request_exception(device, HOSTILE, **denial)
    ours.owner.post(ours.url("exception-approve", filed.id), TERMS | {"note": HOSTILE})
    lists = (ours.url(route) for route in ("exceptions", "exceptions-active", "exceptions-history"))
    for url in *lists, ours.url("exception-request", filed.id), ours.url("device", device.id):
        text = ours.owner.get(url).text
        assert visible(HOSTILE) in text
        assert not any(raw in text for raw in ("<img src=x", "\x1b", "\u202e")), url
