"""Groups, what they add to the baseline, and quarantines."""

import pytest

from tests.support.server import Machine, at_once, deny, verbs_sent

NO_WGET = "rules: [{id: no-wget, deny: 'Bash:wget'}]\n"


@pytest.fixture
def member(acme):
    """A device that a key has put in the group `ci`."""
    assert acme.api.post("groups", {"slug": "ci"}).status_code == 201
    acme.api.publish(NO_WGET, "ci")
    return Machine(acme.api.post("enrollment-keys", {"name": "ci", "group": "ci"}).json()["key"])


def move(org, group, *machines):
    return org.api.post("devices/move", {"devices": [each.id for each in machines], "group": group})


def test_a_groups_bundle_holds_both_policies_and_follows_each(acme, member, machine):
    acme.api.publish(deny("curl"))
    bundle = member.bundle()
    assert (bundle.schema, bundle.version, bundle.group["version"]) == (2, 2, 2)
    assert [each["rules"][0]["id"] for each in (bundle.policy, bundle.group["policy"])] == [
        "no-curl",
        "no-wget",
    ]
    held = machine.assignment()
    acme.api.publish(deny("scp"), "ci")
    assert member.bundle().group["version"] == 3
    assert (machine.assignment(), machine.bundle().schema) == (held, 1)


def test_the_listing_sets_what_a_device_has_against_both_wanted_versions(acme, member, machine):
    member.heartbeat(bundle_digest=member.assignment().bundle_digest)
    (listed,) = acme.api.list("devices", group="ci")
    assert (listed["up_to_date"], listed["active_group"]) == (True, "ci")
    acme.api.publish(deny("scp"), "ci")
    (listed,) = acme.api.list("devices", group="ci")
    assert (listed["active_group_version"], listed["wanted_group_version"]) == (2, 3)
    assert listed["up_to_date"] is False


def test_devices_move_in_bulk_all_or_none(acme, globex, member, machine):
    assert move(acme, "ci", machine, globex.enroll()).status_code == 404
    assert move(acme, "nowhere", machine).status_code == 400
    assert machine.bundle().group == {}
    assert move(acme, "ci", machine, member).json() == {"moved": 1}
    assert machine.bundle().group["slug"] == "ci"
    assert move(acme, None, machine, member).json() == {"moved": 2}
    assert member.bundle().group == {}
    assert acme.api.list("admin-log")[0]["after"]["count"] == 2


def test_a_groups_policy_is_no_baseline(acme, member):
    refusal = acme.api.send("PATCH", f"devices/{member.id}", {"policy": "ci"})
    assert "a group's policy" in refusal.json()["detail"]


def test_a_groups_tests_and_trials_run_over_the_baseline(acme, member):
    acme.api.publish(deny("curl"))
    loosening = "rules: [{allow: 'Bash:curl'}]\ntests: [{shell: curl x, expect: allow}]"
    assert acme.api.publish(loosening, "ci").json()["code"] == "tests_failed"
    call = {"tool": "Bash", "arguments": {"command": "ls"}}
    assert acme.api.post("policies/ci/draft/try", call).json()["outcome"] == "allow"
    assert acme.api.post("policies/ci/review", {"source": "rules: []"}).json()["warnings"] == []


def test_the_effective_policy_names_where_each_part_came_from(acme, member):
    acme.api.publish(deny("curl") + "settings: {allow_pause: false}")
    acme.api.publish(NO_WGET + "packs: {monitor: [database.redis]}", "ci")
    effective = acme.api.get(f"devices/{member.id}/policy").json()
    assert [(each["policy"], each["version"]) for each in effective["sources"]] == [
        ("default", 2),
        ("ci", 3),
    ]
    parts = {part["name"]: (part["origin"], part["is_monitored"]) for part in effective["parts"]}
    assert parts["no-curl"] == parts["allow_pause"] == ("baseline", False)
    assert parts["core.git"] == parts["default_action"] == ("built-in", False)
    assert (parts["no-wget"], parts["database.redis"]) == (("group", False), ("group", True))


def test_only_an_unused_group_is_deleted_and_its_history_stays(acme, member):
    assert "has devices" in acme.api.send("DELETE", "groups/ci").json()["detail"]
    move(acme, None, member)
    assert "enrollment key" in acme.api.send("DELETE", "groups/ci").json()["detail"]
    acme.api.post(f"enrollment-keys/{acme.api.list('enrollment-keys')[0]['id']}/revoke")
    assert acme.api.send("DELETE", "groups/ci").status_code == 204
    assert acme.api.post("groups", {"slug": "ci"}).status_code == 201
    assert acme.api.get("policies/ci").json()["version"] == 2
    assert [acme.api.post("groups", {"slug": s}).status_code for s in ("ci", "default")] == [
        409
    ] * 2


def states(*machines):
    return [each.assignment().state == "quarantined" for each in machines]


def test_each_quarantine_is_lifted_by_itself(acme, globex, member, machine):
    outsider = globex.enroll()
    acme.api.post("groups/ci/quarantine", {"reason": "A leaked key"})
    assert (states(member, machine), member.assignment().notice) == ([True, False], "A leaked key")
    acme.api.post("fleet/quarantine")
    acme.api.post(f"devices/{machine.id}/quarantine")
    newcomer = acme.enroll()
    assert states(member, machine, newcomer, outsider) == [True, True, True, False]
    assert {each["status"] for each in acme.api.list("devices")} == {"quarantined"}
    acme.api.post("fleet/release")
    assert states(member, machine, newcomer) == [True, True, False]
    acme.api.post("groups/ci/release")
    acme.api.post(f"devices/{machine.id}/release")
    assert states(member, machine) == [False, False]
    logged = [entry["action"] for entry in acme.api.list("admin-log")[:6]]
    assert set(logged) == {
        f"{what}.{done}"
        for what in ("device", "group", "fleet")
        for done in ("quarantine", "release")
    }


def test_an_admins_quarantine_does_not_undo_the_release_of_a_devices_own(acme, machine):
    machine.heartbeat(quarantine="q1")
    for step in "release", "quarantine", "release":
        acme.api.post(f"devices/{machine.id}/{step}")
    assert machine.assignment().released == "q1"


def test_a_poll_in_a_group_and_a_rollout_is_still_one_query(acme, member):
    acme.api.publish(deny("curl"), percent=50)
    held = {"If-None-Match": member.get("assignment")["ETag"]}
    with verbs_sent() as sent:
        assert member.get("assignment", headers=held).status_code == 304
    assert sent == ["SELECT"]


def test_quarantining_again_replaces_the_reason_and_keeps_the_time(acme, machine):
    def quarantine(reason):
        return acme.api.post("fleet/quarantine", {"reason": reason}).json()["quarantined_at"]

    assert len({quarantine(reason) for reason in ("Unknown", "Leak", "Leak", "")}) == 1
    assert machine.assignment().notice == "Leak"
    logged = [each for each in acme.api.list("admin-log") if each["action"] == "fleet.quarantine"]
    assert [each["after"]["reason"] for each in logged] == ["Leak", "Unknown"]


@pytest.mark.django_db(transaction=True)
def test_of_a_move_and_a_deletion_at_once_one_is_refused(acme, machine):
    for _ in range(10):
        acme.api.post("groups", {"slug": "ci"})
        moved, deleted = at_once(
            lambda: move(acme, "ci", machine), lambda: acme.api.send("DELETE", "groups/ci")
        )
        assert (moved.status_code, deleted.status_code) in {(200, 409), (400, 204), (404, 204)}
        move(acme, None, machine)
