"""What events show of a gate."""

from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.server import Chain, at_once, gate, moment, proof, verbs

BLOCKED = {"decision": "deny", "status": "blocked", "coverage": ["deny", "ask"]}


def ran(call, **fields):
    return {"kind": "result", "settles": call, "status": "ran", **fields}


class Watched:
    def __init__(self, org):
        self.org, self.machine, self.chain = org, org.enroll(), Chain()

    def report(self, *args, **fields):
        assert self.machine.heartbeat(gates=[gate(*args, **fields)]).status_code == 204

    def send(self, *events):
        self.machine.upload(*(self.chain.line(**event) for event in events))

    @property
    def gate(self):
        (found,) = self.org.api.get(f"devices/{self.machine.id}").json()["gates"]
        return found

    @property
    def state(self):
        return self.gate["state"]


@pytest.fixture
def device(acme):
    watched = Watched(acme)
    watched.report()
    return watched


def test_a_blocked_call_shows_the_gate_enforcing_and_is_linked(acme, device):
    device.send({})
    assert (device.state, "none has been blocked" in device.gate["reason"]) == ("registered", True)
    device.send(BLOCKED | {"id": "a"}, {})
    event = acme.api.get(f"audit/events/{device.gate['event_id']}").json()
    assert (device.state, event["id"], event["ts"]) == ("seen_enforcing", "a", device.gate["at"])


def test_what_is_no_evidence(acme, device):
    device.send(
        {"monitored": "deny"},
        {"decision": "ask"},
        BLOCKED | {"kind": "prompt"},
        BLOCKED | {"kind": "output"},
        BLOCKED | {"coverage": []},
        BLOCKED | {"status": "unknown"},
        BLOCKED | {"agent": "manual"},
        BLOCKED | {"agent": "codex-cli"},
        BLOCKED | {"ts": moment(minutes=-1)},
        BLOCKED | {"ts": "never"},
    )
    Watched(acme).send(BLOCKED)
    assert device.state == "registered"


def test_an_agent_never_seen_to_block_must_also_report_results(device):
    cursor = {"agent": "cursor"}
    device.report("cursor")
    device.send(BLOCKED | cursor)
    assert (device.state, "nothing shows" in device.gate["reason"]) == ("registered", True)
    device.send(cursor | {"id": "allowed"}, ran("allowed", **cursor))
    assert device.state == "seen_enforcing"


def test_a_call_that_arrives_before_the_first_heartbeat_counts(acme):
    device = Watched(acme)
    device.send(BLOCKED)
    device.report()
    assert device.state == "seen_enforcing"


@pytest.mark.parametrize("reports", [[{"state": "broken"}, {}], [{"scope": "managed"}]])
def test_a_new_registration_starts_with_no_evidence(device, reports):
    late = device.chain.line(**BLOCKED)
    device.send(BLOCKED)
    for report in reports:
        device.report(**report)
    device.machine.upload(late)
    assert device.state == "registered"
    device.send(BLOCKED)
    assert device.state == "seen_enforcing"


def test_a_dropped_proof_is_a_new_registration(device):
    device.report(proof=proof())
    device.send(BLOCKED)
    assert device.state == "proven"
    device.report()
    assert device.state == "registered"


@pytest.mark.parametrize("kind", ["result", "output"])
def test_a_denied_call_that_ran_breaks_the_gate_until_a_later_proof(acme, device, kind):
    earlier = proof()
    device.report(proof=earlier)
    device.send(BLOCKED | {"id": "a"})
    device.send(ran("a", kind=kind))
    device.send(BLOCKED)
    device.report(proof=earlier)
    assert (device.state, device.gate["reason"]) == ("broken", "A denied call ran anyway.")
    assert acme.api.get(f"audit/events/{device.gate['event_id']}").json()["id"] == "a"
    device.report(proof=proof())
    assert device.state == "proven"


def test_a_denial_and_its_result_in_one_batch_never_read_as_enforcing(acme, device):
    device.send(BLOCKED | {"id": "a"}, ran("a"))
    changes = acme.api.list(f"devices/{device.machine.id}/history")
    assert [change["after"] for change in changes] == ["broken", "registered"]


def test_a_blocked_call_hides_neither_a_failed_proof_nor_a_fault(device):
    for report in ({"proof": proof(False)}, {"state": "broken"}):
        device.report(**report)
        device.send(BLOCKED)
        assert device.state == "broken"


def test_a_steady_agent_costs_one_read_of_its_gates_a_batch(device):
    def batch(name):
        return [BLOCKED, {"id": name}, ran(name)]

    device.send(*batch("first"))
    with CaptureQueriesContext(connection) as queries:
        device.send(*(event for number in range(20) for event in batch(f"call-{number}")))
    assert verbs(query for query in queries if "fleet_gate" in query["sql"]) == ["SELECT"]


@pytest.mark.django_db(transaction=True)
def test_heartbeats_and_batches_at_once_lose_nothing(acme):
    device = Watched(acme)
    uploads = [partial(device.machine.upload, Chain().line(**BLOCKED)) for _ in range(2)]
    outcomes = at_once(device.report, device.report, *uploads)
    assert [each for each in outcomes if isinstance(each, Exception)] == []
    changes = acme.api.list(f"devices/{device.machine.id}/history")
    assert [change["after"] for change in changes].count("seen_enforcing") == 1
    assert device.state == "seen_enforcing"
