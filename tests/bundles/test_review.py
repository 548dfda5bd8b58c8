"""Reviewing a text, its tests, and the second approver."""

import pytest

from tests.support.server import at_once, deny

TESTED = deny("curl") + "tests:\n  - {shell: curl x, expect: deny}\n"
FAILING = TESTED + "  - {shell: wget x, expect: deny}\n"


def actions(org):
    return [entry["action"] for entry in org.api.list("admin-log")]


def test_a_review_has_the_diff_the_directions_dead_rules_and_tests_and_stores_nothing(acme):
    acme.api.publish(deny("scp"))
    source = FAILING.replace("tests:", "  - {id: late, deny: 'Bash:ln'}\ntests:")
    before = actions(acme)
    review = acme.api.post("policies/default/review", {"source": source}).json()
    assert "-    deny: 'Bash:scp'" in review["diff"]
    directions = {change["subject"]: change["direction"] for change in review["changes"]}
    assert (directions["no-scp"], directions["no-curl"]) == ("looser", "stricter")
    assert ["`late` can never match" in each["message"] for each in review["warnings"]] == [True]
    assert [test["passed"] for test in review["tests"]] == [True, False]
    assert (review["passed"], review["base_version"]) == (False, 2)
    assert actions(acme) == before


def test_a_failing_test_refuses_a_publish_and_a_new_policy(acme, machine):
    created = acme.api.post("policies", {"slug": "other", "source": FAILING})
    for refusal in acme.api.publish(FAILING), created:
        assert (refusal.status_code, refusal.json()["code"]) == (400, "tests_failed")
        assert [problem["line"] for problem in refusal.json()["problems"]] == [7]
    assert machine.bundle().version == 1
    assert acme.api.publish(TESTED).json()["version"] == 2


@pytest.fixture
def second(acme):
    """Another admin's API, in an organisation that requires one."""
    api = acme.api_for(acme.member("admin"))
    assert acme.api.send("PATCH", "organisation", {"requires_approval": True}).status_code == 200
    return api


def test_only_an_owner_requires_approval_and_only_with_a_second_admin(acme):
    wanted = {"requires_approval": True}
    acme.member("viewer")
    assert acme.api.send("PATCH", "organisation", wanted).status_code == 409
    admin = acme.api_for(acme.member("admin"))
    assert admin.send("PATCH", "organisation", wanted).status_code == 403
    assert acme.api.send("PATCH", "organisation", wanted).json()["requires_approval"]
    assert admin.send("PATCH", "organisation", {"requires_approval": False}).status_code == 403
    assert actions(acme)[0] == "org.approval"


def test_a_proposal_reaches_devices_only_when_another_admin_approves(acme, second, machine):
    proposed = acme.api.publish(TESTED, note="No downloads")
    route = f"proposals/{proposed.json()['id']}/approve"
    assert (proposed.status_code, machine.bundle().version) == (202, 1)
    assert acme.api.publish(TESTED, note="No downloads").json()["id"] == proposed.json()["id"]
    assert acme.api_for(acme.owner).post(route).status_code == 403
    acme.api.draft().write(deny("wget"))
    approved = second.post(route, {"comment": "Agreed"}).json()
    assert (approved["state"], approved["version"]) == ("approved", 2)
    assert machine.bundle().policy["rules"][0]["id"] == "no-curl"
    assert acme.api.draft().read()["source"] == deny("wget")
    assert second.post(route).status_code == 409
    assert {"proposal.create", "proposal.decide", "policy.publish"} <= set(actions(acme))


def test_a_later_proposal_replaces_the_one_that_an_approver_has_read(acme, second):
    first = acme.api.publish(deny("curl")).json()["id"]
    later = acme.api.publish(deny("wget"), revision=2).json()["id"]
    assert second.post(f"proposals/{first}/approve").status_code == 409
    assert [each["id"] for each in second.list("proposals", state="pending")] == [later]
    assert second.post(f"proposals/{later}/reject").json()["state"] == "rejected"
    assert acme.api.get("policies/default").json()["version"] == 1


def test_a_proposal_built_on_a_version_that_was_rolled_back_is_refused(acme, second):
    second.post(f"proposals/{acme.api.publish(deny('curl')).json()['id']}/approve")
    stale = acme.api.publish(deny("wget")).json()["id"]
    acme.api.post(f"rollouts/{acme.api.list('policies/default/rollouts')[0]['id']}/roll-back")
    assert "Propose it again" in second.post(f"proposals/{stale}/approve").json()["detail"]


def test_one_admin_cannot_get_round_it_by_a_new_policy_or_by_walking_back(acme, second):
    for program in "curl", "wget":
        second.post(f"proposals/{acme.api.publish(deny(program)).json()['id']}/approve")
    made = acme.api.post("policies", {"slug": "open", "source": "rules: [{allow: '*'}]"}).json()
    assert (made["source"], made["unpublished_changes"]) == (deny("wget"), True)
    latest, earlier = acme.api.list("policies/default/rollouts")
    assert acme.api.post(f"rollouts/{latest['id']}/roll-back").status_code == 200
    assert acme.api.post(f"rollouts/{earlier['id']}/roll-back").status_code == 409


@pytest.mark.django_db(transaction=True)
def test_two_approvals_at_once_publish_one_version(acme, second):
    route = f"proposals/{acme.api.publish(deny('curl')).json()['id']}/approve"
    answers = at_once(lambda: second.post(route), lambda: second.post(route))
    assert sorted(answer.status_code for answer in answers) == [200, 409]
    assert len(acme.api.list("policies/default/versions")) == 2
