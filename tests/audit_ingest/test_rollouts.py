"""Staged rollouts: who gets a version, how it is watched, and the ways out of one."""

import pytest

from tests.support.server import Chain, deny

pytestmark = pytest.mark.django_db(transaction=True)


def latest(org, slug="default"):
    return org.api.get(f"rollouts/{org.api.list(f'policies/{slug}/rollouts')[0]['id']}").json()


def steer(org, route="", **body):
    path = f"rollouts/{latest(org)['id']}"
    return org.api.post(f"{path}/{route}") if route else org.api.send("PATCH", path, body)


def work(machine, allowed=0, denied=0, **denial):
    digest, chain = machine.assignment().bundle_digest, Chain()
    machine.heartbeat(bundle_digest=digest)
    denial = {"decision": "deny", "layer": "organisation", **denial}
    machine.upload(
        *chain.lines(allowed, bundle_digest=digest),
        *chain.lines(denied, bundle_digest=digest, **denial),
    )


def having(version, machines):
    return {machine.id for machine in machines if machine.bundle().version == version}


def test_a_share_is_right_in_a_small_fleet_and_only_grows_as_it_is_widened(acme):
    fleet = [acme.enroll() for _ in range(20)]
    acme.api.publish(deny("curl"), percent=10)
    first = having(2, fleet)
    steer(acme, percent=50)
    second = having(2, fleet)
    assert first < second
    assert abs(len(first) - 2) <= 1 and abs(len(second) - 10) <= 1
    assert {d["id"] for d in acme.api.list("devices") if d["wanted_version"] == 2} == second
    assert latest(acme)["health"]["targeted"] == len(second)
    assert steer(acme, "promote").json()["state"] == "promoted"
    assert len(having(2, fleet)) == 20


def test_adoption_and_the_deny_rates_are_set_side_by_side(acme):
    canary, other = acme.enroll(), acme.enroll()
    acme.api.publish(deny("curl"), percent=10)
    work(canary, allowed=18, denied=2)
    work(other, allowed=39, denied=1)
    health = latest(acme)["health"]
    assert (health["devices"], health["targeted"], health["adopted"]) == (2, 1, 1)
    assert health["rate"] == {"calls": 20, "denials": 2, "percent": 10}
    assert health["previous_rate"] == {"calls": 40, "denials": 1, "percent": 2.5}


def test_it_halts_past_the_threshold_and_resumes_with_a_clean_slate(acme, machine):
    work(machine, allowed=9, denied=1)
    acme.api.publish(deny("curl"), percent=10, halt_above=20, min_calls=10)
    work(machine, denied=3)
    work(machine, allowed=7)
    assert latest(acme)["state"] == "running"
    work(machine, denied=1)
    halted = latest(acme)
    assert (halted["state"], machine.bundle().version) == ("halted", 1)
    assert "denied 4 of 11 calls (36.4%), against 10.0%" in halted["halt_reason"]
    assert acme.api.list("admin-log")[0]["actor"] == "automatic halt"
    assert acme.api.publish(deny("curl"), percent=10).status_code == 409
    steer(acme, percent=10)
    work(machine, allowed=1)
    assert (latest(acme)["state"], machine.bundle().version) == ("running", 2)


@pytest.mark.parametrize(
    "denial", [{"layer": "user"}, {"layer": "", "policy_id": "checkrein:quarantine"}]
)
def test_denials_that_the_policy_did_not_cause_halt_nothing(acme, machine, denial):
    acme.api.publish(deny("curl"), percent=10, min_calls=5)
    work(machine, allowed=5, denied=20, **denial)
    assert latest(acme)["state"] == "running"


def test_a_groups_policy_and_its_baseline_are_each_judged_by_the_pairs_calls(acme, machine):
    acme.api.post("groups", {"slug": "ci"})
    acme.api.post("devices/move", {"devices": [machine.id], "group": "ci"})
    acme.api.publish(deny("curl"), "ci", percent=10, min_calls=5)
    work(machine, denied=5, layer="group")
    assert (latest(acme, "ci")["state"], machine.bundle().group["version"]) == ("halted", 1)


@pytest.mark.parametrize("percent", [10, 100])
def test_rolling_back_is_a_later_assignment_of_the_earlier_bundle(acme, machine, percent):
    acme.api.publish(deny("curl"))
    earlier = machine.assignment()
    acme.api.publish(deny("wget"), percent=percent)
    rolled_out = machine.assignment()
    assert steer(acme, "roll-back").json()["state"] == "rolled_back"
    assert machine.assignment().bundle_digest == earlier.bundle_digest
    assert machine.assignment().sequence > rolled_out.sequence
    assert steer(acme, "promote").status_code == 409
    assert acme.api.draft().read()["source"] == deny("curl")
    assert acme.api.publish(deny("scp"), base_version=2).json()["version"] == 4


def test_a_new_version_supersedes_a_rollout_and_builds_on_it(acme):
    canary, other = acme.enroll(), acme.enroll()
    acme.api.publish(deny("curl"), percent=10)
    assert acme.api.publish(deny("wget"), base_version=1).status_code == 409
    acme.api.publish(deny("wget"), base_version=2, percent=10)
    newer, older = acme.api.list("policies/default/rollouts")
    assert (newer["previous_version"], older["state"]) == (1, "superseded")
    assert [each.bundle().version for each in (canary, other)] == [3, 1]
    assert acme.api.post(f"rollouts/{older['id']}/roll-back").status_code == 409


def test_publishing_a_rollouts_text_again_never_narrows_it(acme):
    acme.api.publish(deny("curl"), percent=50)
    assert acme.api.publish(deny("curl"), percent=10).json()["version"] == 2
    assert latest(acme)["percent"] == 50
    acme.api.publish(deny("curl"))
    assert latest(acme)["state"] == "promoted"


@pytest.mark.parametrize("stage", [{"percent": 0}, {"halt_above": "NaN"}, {"min_calls": -1}])
def test_a_stage_out_of_range_is_refused(acme, stage):
    assert acme.api.publish(deny("curl"), **stage).status_code == 400
