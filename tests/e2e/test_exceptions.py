"""From a denial to an admin's answer and back, with the real client and the real server."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from urllib.error import HTTPError

import pytest

from agent_client.allowances import grants, ledger
from agent_client.audit import spool
from agent_client.audit.journal import Journal
from agent_client.guard import Denied, Guard
from agent_client.resident import control
from agent_client.sync.enrollment import enroll
from tests.support.laptop import NO_MARKER, denial, eventually, is_silent

TOUCH = "touch marker"
# The reasons below name the PIN without the word that makes it a match.
NO_PIN = f"""{NO_MARKER}dlp_rules:
  - {{id: pin, pattern: 'PIN-\\d+', action: block,
     context_keywords: [unlock], context_required: true}}
  - {{id: site, pattern: 'SITE-\\d+', action: detect}}
"""


def code_in(result):
    return re.search(r"checkrein request (\w+) --reason", denial(result))[1]


def ask(laptop, code, *options, reason="A migration needs it.", status=0):
    command = "request", code, "--reason", reason, "--json", *options
    return json.loads(laptop.cli(*command, status=status).stdout)


def grant(org, laptop, **terms):
    """For the latest denial, from its event."""
    laptop.sync()
    event = org.events(laptop, "decision=deny")[0]
    filed = org.api(f"audit/events/{event['event_id']}/exception", {"reason": "Fine.", **terms})
    laptop.sync()
    return filed["exception"]["id"]


def test_an_approval_arrives_unprompted_and_lets_one_of_many_hooks_through(live_org, laptop):
    live_org.publish(NO_MARKER)
    live_org.enroll(laptop)
    code = code_in(laptop.shell(TOUCH))
    filed = ask(laptop, code.upper())
    assert (filed["state"], filed["in_force"]) == ("pending", False)
    shown = live_org.api(f"exception-requests/{filed['id']}")
    context = [shown[key] for key in ("rule", "subject", "cwd", "agent", "code")]
    assert context == ["no-touch", TOUCH, str(laptop.project), "claude-code", code]

    approved = live_org.api(f"exception-requests/{filed['id']}/approve", {"note": "Go on."})
    name = approved["exception"]["id"]
    eventually(lambda: [each["id"] for each in laptop.status()["exceptions"]] == [name])
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(laptop.shell, [TOUCH] * 6))
    assert sorted(result.returncode for result in results) == [0] + [2] * 5

    laptop.sync()
    [use] = live_org.events(laptop, f"exception={name}")
    assert (use["decision"], use["subject"]) == ("allow", TOUCH)
    outcome = laptop.cli("request", code, status=3).stdout
    assert f"{code}: used" in outcome
    assert "Go on." in outcome


def test_a_used_grant_is_withdrawn_so_that_no_old_file_revives_it(live_org, enrolled):
    laptop = enrolled()
    assert denial(laptop.shell(TOUCH))
    grant(live_org, laptop)
    path = ledger.folder(laptop.home) / "ledger.json"
    before = path.read_bytes()
    assert is_silent(laptop.shell(TOUCH))
    line = laptop.home.audit_log.read_bytes().splitlines()[-1]
    assert not spool.is_routine(line), "A full spool would shed it first."
    for _ in range(2):
        laptop.sync()
        assert denial(laptop.shell(TOUCH))
    path.write_bytes(before)
    assert denial(laptop.shell(TOUCH))


def test_a_lifted_rule_is_audited_expires_offline_and_can_be_revoked(
    live_org, enrolled, monkeypatch
):
    laptop, other = enrolled(), enrolled(name="other")
    assert denial(laptop.shell(TOUCH))
    name = grant(live_org, laptop, scope="device")
    other.sync()
    assert denial(other.shell(TOUCH))
    assert is_silent(laptop.shell(TOUCH))
    assert is_silent(laptop.shell("touch other"))
    assert "An exception lifts no-touch, but" in denial(laptop.shell("touch a; git reset --hard"))

    class Later(datetime):
        @classmethod
        def now(cls, tz=UTC):
            return datetime.now(tz) + timedelta(hours=25)

    with monkeypatch.context() as patch:
        patch.setattr(grants, "datetime", Later)
        assert "no-touch" in denial(laptop.shell(TOUCH))
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "record", lambda *_, **__: False)
        assert "must be recorded" in denial(laptop.shell(TOUCH))

    laptop.sync()
    assert live_org.api(f"exceptions/{name}/revoke", {})["uses"] == 2
    laptop.sync()
    assert denial(laptop.shell(TOUCH))


def test_waiting_ends_with_the_answer(live_org, enrolled, middlebox):
    laptop = enrolled()
    code = code_in(laptop.shell(TOUCH))
    first = ask(laptop, code, "--wait", "--timeout", "0s", status=4)
    live_org.api(f"exception-requests/{first['id']}/decline", {"note": "Which migration?"})
    again = ask(laptop, code, status=3)
    assert (again["id"], again["note"]) == (first["id"], "Which migration?")

    def approve_it(_, forward):
        reply = forward()
        if reply.status == 201:
            live_org.api(f"exception-requests/{json.loads(reply.body)['id']}/approve", {})
        return reply

    middlebox.faults["exception-requests"] = approve_it
    assert ask(laptop, code, "--wait", reason="The one for invoices.")["in_force"]
    assert is_silent(laptop.shell(TOUCH))
    assert "Which migration?" in laptop.cli("request").stdout


@pytest.mark.parametrize("capture", ["", "settings: {audit_capture: keys}"])
def test_a_request_holds_nothing_that_a_detector_matched(enrolled, middlebox, capture):
    laptop, sent = enrolled(NO_PIN + capture), []
    (laptop.user_home / ".gitconfig").write_bytes(
        b"\xef\xbb\xbf[user]\r\n\temail = Dev@example.com\r\n"
    )
    middlebox.faults["exception-requests"] = lambda body, forward: sent.append(body) or forward()
    filed = ask(laptop, code_in(laptop.shell("unlock PIN-4711")), reason="pin-4711 at SITE-9")
    assert filed["reason"] == "[REDACTED] at [REDACTED]"
    assert filed["subject"] == ("" if capture else "unlock [REDACTED]")
    kept = [path.read_bytes() for path in ledger.folder(laptop.home).rglob("*.json")]
    assert not re.search(b"(?i)PIN-4711|SITE-9|example.com", b" ".join(sent + kept))
    assert b"salt" not in sent[0]
    org = json.loads(laptop.home.device.read_text())["org"]
    assert json.loads(sent[0])["addresses"] == [grants.address_digest(org, "dev@example.com")]


def test_a_request_that_cannot_be_made_says_why(live_org, enrolled, middlebox):
    laptop = enrolled()
    laptop.write_policy("rules: [{deny: 'Bash:ln'}]")
    code, own = code_in(laptop.shell(TOUCH)), denial(laptop.shell("ln a b")).split()[-1]

    def refusal(code):
        return laptop.cli("request", code, "--reason", "Why not", status=1).stderr

    assert "No recent denial" in refusal("../ledger")
    assert f"checkrein allow-once {own}" in refusal(own)
    assert f"checkrein request {code}" in laptop.cli("allow-once", code, status=1).stderr
    assert "core.self" in denial(laptop.shell(f"checkrein request {code} --reason x"))
    middlebox.faults["exception-requests"] = lambda *_: None
    assert re.search("not filed.*cannot be reached.*stays valid", refusal(code))
    middlebox.answer("exception-requests", 404)
    assert "upgrade" in refusal(code)
    enroll(laptop.home, key=live_org.key, url=middlebox.url, force=True)
    assert "No recent denial" in refusal(code)


def test_the_library_gives_a_code_and_honours_a_grant(live_org, enrolled, monkeypatch):
    laptop = enrolled()
    monkeypatch.setattr(control, "IS_POSSIBLE", False)
    guard, call = Guard.from_machine(laptop.home.path), ("Bash", {"command": TOUCH})
    with pytest.raises(Denied, match="checkrein request") as denied:
        guard.require(*call, cwd=str(laptop.project))
    assert laptop.events()[-1]["fingerprint"][:8] == denied.value.request_code
    name = grant(live_org, laptop)
    assert [guard.check(*call, cwd=str(laptop.project)).allowed for _ in range(2)] == [True, False]
    assert laptop.events()[-2]["exceptions"] == [name]


def test_a_denial_under_one_policy_lifts_no_rule_of_the_next(live_org, enrolled):
    org = live_org.server.create_org("Moving")
    laptop = enrolled("rules: [{allow: '*'}]", org=org)

    def join(group):
        org.api("groups", {"slug": group})
        org.api(f"policies/{group}/publish", {"source": NO_MARKER})
        org.api("devices/move", {"devices": [org.device(laptop)["id"]], "group": group})
        laptop.sync()

    join("lab")
    code = code_in(laptop.shell(TOUCH))
    join("production")
    assert "no longer has" in laptop.cli("request", code, "--reason", "Why", status=1).stderr
    with pytest.raises(HTTPError, match="400"):
        grant(org, laptop, scope="group")
    assert ask(laptop, code_in(laptop.shell(TOUCH)))["state"] == "pending"
