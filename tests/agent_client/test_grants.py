"""What the client makes of the exceptions in an assignment that it has verified."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from agent_client.allowances import ledger
from agent_client.allowances.ledger import Attempt
from agent_client.allowances.ruling import rule_on
from agent_client.engine.call import Call, Context
from agent_client.engine.layer import Layer
from agent_client.engine.policy import load_policy
from agent_client.home import Home
from agent_client.posture import Posture
from agent_client.posture.model import Block
from tests.support.laptop import NO_MARKER

TOUCH = "touch marker"


class Machine:
    def __init__(self, folder):
        self.home, self.grants = Home(folder), []
        self.home.create()
        self.enforce(organisation=NO_MARKER)

    def enforce(self, **sources):
        layers = [Layer(name, load_policy(source)) for name, source in sources.items()]
        data = {layer.name: layer.policy.to_data() for layer in layers}
        bundle = SimpleNamespace(policy=data["organisation"], group={"policy": data.get("group")})
        assignment = SimpleNamespace(exceptions=self.grants)
        verified = SimpleNamespace(bundle=bundle, assignment=assignment)
        self.posture = Posture(SimpleNamespace(id="device-1"), verified, layers)

    def rule(self, command=TOUCH, *, cwd="/srv/app", can_ask=True, **options):
        call = Call("Bash", {"command": command}, "claude-code", cwd)
        return rule_on(self.home, self.posture, call, Context(can_ask=can_ask), **options)

    def allows(self, command=TOUCH, **options):
        return self.rule(command, **options).decision.allowed

    def grant(self, denial, *, once=False, **changes):
        grant = {
            "version": 1,
            "id": f"grant-{len(self.grants)}",
            "kind": "once" if once else "rule",
            "layer": denial.decision.layer,
            "rule": denial.decision.rule_id,
            "definition": denial.definition,
            "fingerprint": denial.fingerprint if once else "",
            "expires_at": (datetime.now(UTC) + timedelta(hours=1)).isoformat(),
        }
        self.grants.append(grant | changes)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "state")


@pytest.mark.parametrize(
    ("source", "command", "rule"),
    [
        (NO_MARKER, TOUCH, "no-touch"),
        (NO_MARKER, "git reset --hard", "core.git:reset-hard"),
        ("rules: [{allow: 'Bash:ls'}]", TOUCH, "checkrein:default"),
        (
            NO_MARKER + "dlp_rules: [{id: pin, pattern: 'PIN-\\d+', action: block}]",
            "ls PIN-1",
            "pin",
        ),
        ("rules: [{id: check, ask: 'Bash:touch'}, {allow: '*'}]", TOUCH, "check"),
    ],
)
def test_each_kind_of_rule_can_be_lifted(machine, source, command, rule):
    machine.enforce(organisation=source)
    denial = machine.rule(command, can_ask=False)
    assert (denial.decision.rule_id, denial.code) == (rule, "")
    machine.grant(denial, once=True)
    used = machine.rule(command, can_ask=False)
    assert (used.decision.effect, used.event_keys) == ("allow", {"exceptions": ["grant-0"]})
    assert "PIN-1" not in used.decision.subject
    assert not machine.allows(command, can_ask=False)


def test_what_protects_checkrein_has_no_code_and_cannot_be_lifted(machine):
    machine.grant(machine.rule())
    own = machine.rule("checkrein uninstall")
    machine.grant(own)
    machine.posture.blocks.append(Block("checkrein:quarantine", "Quarantined."))
    quarantined = machine.rule()
    machine.grant(quarantined, layer="organisation")
    assert not machine.allows()
    machine.posture.blocks.clear()
    assert not machine.allows("checkrein uninstall")
    assert (own.event_keys, quarantined.event_keys) == ({}, {})


def test_an_allowed_call_touches_no_file_and_no_grant(machine):
    machine.posture.verified = machine.home = object()
    assert machine.rule("ls").event_keys == {}


def test_a_grant_lifts_the_rule_in_its_own_layer_alone(machine):
    machine.enforce(organisation=NO_MARKER, group=NO_MARKER, user=NO_MARKER)
    layers = []
    for _ in range(3):
        layers.append((denial := machine.rule()).decision.layer)
        machine.grant(denial)
    assert layers == ["organisation", "group", "user"]
    assert machine.rule().decision.layer == "user"


def test_a_once_grant_is_kept_while_another_rule_denies_the_call(machine):
    line = "touch marker && git reset --hard"
    machine.grant(machine.rule(line), once=True)
    second = machine.rule(line)
    assert (second.approved, second.exceptions) == (["no-touch"], ())
    machine.grant(second, once=True)
    assert machine.rule(line).exceptions == ("grant-0", "grant-1")
    assert not machine.allows(line)


def test_a_once_grant_is_for_that_call_alone_and_a_trial_does_not_spend_it(machine):
    machine.grant(machine.rule(), once=True)
    assert not machine.allows("touch marker other")
    assert not machine.allows(cwd="/srv/other")
    assert [machine.allows(is_trial=True) for _ in range(2)] == [True, True]
    assert [machine.allows(), machine.allows(is_trial=True)] == [True, False]


def test_one_call_may_come_by_two_routes_or_be_retried_but_no_other_may(machine, monkeypatch):
    machine.grant(machine.rule(), once=True)
    first = Attempt("user hook", "conversation", "1")
    assert machine.allows(attempt=first)
    assert machine.allows(attempt=first)
    assert not machine.allows(attempt=replace(first, id="2"))
    assert not machine.allows(attempt=Attempt("team hook", "another conversation", "3"))
    assert machine.allows(attempt=Attempt("team hook", "conversation", "4"))
    monkeypatch.setattr(ledger, "ECHO_SECONDS", 0)
    assert not machine.allows(attempt=Attempt("managed hook", "conversation", "5"))


@pytest.mark.parametrize("damage", [None, "{", '{"version": 1, "key": 7, "uses": []}'])
def test_losing_the_ledger_revives_nothing(machine, damage):
    machine.grant(machine.rule(), once=True)
    assert machine.allows()
    path = ledger.folder(machine.home) / "ledger.json"
    path.write_text(damage) if damage else path.unlink()
    assert not machine.allows()
    machine.grant(again := machine.rule(), once=True)
    assert not again.decision.allowed
    assert machine.rule().exceptions == ("grant-1",)


def test_a_fingerprint_cannot_be_worked_out_on_another_machine(machine, tmp_path):
    assert machine.rule().fingerprint == machine.rule().fingerprint
    assert machine.rule().fingerprint != Machine(tmp_path / "other").rule().fingerprint


@pytest.mark.parametrize(
    "changes",
    [
        {"version": 2},
        {"kind": "fleet"},
        {"kind": "once"},
        {"fingerprint": "0" * 32},
        {"id": ""},
        {"id": 7},
        {"rule": ["no-touch"]},
        {"rule": "*"},
        {"only_in": "/srv/other"},
        {"expires_at": "2001-01-01T00:00:00+00:00"},
        {"expires_at": "2999-01-01T00:00:00"},
        {"expires_at": None},
        {"expires_at": "never"},
    ],
    ids=str,
)
def test_a_malformed_unknown_or_expired_grant_lifts_nothing_and_spoils_no_other(machine, changes):
    machine.grants.extend([None, "no-touch", {}])
    machine.grant(denial := machine.rule(), **changes)
    assert machine.rule().decision.rule_id == "no-touch"
    machine.grant(denial)
    assert machine.allows()


@pytest.mark.parametrize("layer", ["organisation", "group"])
def test_a_grant_does_not_pass_to_the_rule_that_takes_an_unnamed_rules_place(machine, layer):
    def enforce(rule):
        machine.enforce(**{"organisation": "rules: [{allow: '*'}]", layer: f"rules: [{rule}]"})

    enforce("{deny: 'Bash:touch'}, {allow: '*'}")
    machine.grant(machine.rule())
    enforce("{deny: 'Bash:touch', reason: Reworded.}, {allow: '*'}")
    assert machine.allows()
    enforce("{deny: 'Bash:curl'}, {deny: 'Bash:touch'}, {allow: '*'}")
    assert machine.rule("curl example.com").decision.rule_id == "rule-0"
