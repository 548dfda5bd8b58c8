"""A server that has lost its latest changes. test_live.py restores a real copy of the database."""

import json
from contextlib import closing
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from agent_client.audit.journal import Journal
from agent_client.sync.enrollment import enroll
from agent_client.sync.round import Syncer
from agent_client.trust import dsse
from agent_client.trust.device import load_device
from agent_client.trust.enrollment_key import root_fingerprint
from audit_ingest import rollups
from audit_ingest.models import Event, HourlyRollup
from bundles import keys
from bundles.groups import create_group
from bundles.models import Root, SigningKey
from controlplane.fleet.enrollment import create_enrollment_key
from controlplane.fleet.models import Device
from tests.keys.rig import Answer, assert_healthy, held
from tests.support.server import Http, deny


def row(rig, laptop):
    with rig.org.inside():
        return Device.objects.get(id=load_device(laptop.home).id)


def call(laptop, times):
    for number in range(times):
        laptop.shell(f"echo {number}")


def assert_all_stored_once(rig, laptop):
    with rig.org.inside():
        rollups.fold_pending()
        stored = sorted(Event.objects.values_list("local_id", "flag"))
        counted = sum(HourlyRollup.objects.values_list("count", flat=True))
    assert stored == sorted((event["id"], "") for event in laptop.events())
    assert counted == len(stored)


@pytest.mark.parametrize("rotations_since", [0, 1, 3, 5])
def test_devices_on_both_sides_of_a_fork_end_on_one_root(rig, rotations_since):
    ahead, behind = rig.laptop(), rig.laptop()
    with rig.lost():
        rig.rotate("online", "root", "root")
        ahead.sync()
    for _ in range(rotations_since):
        rig.rotate("root")
    rig.org.api.publish(deny("curl"))
    for laptop in behind, ahead, behind:
        assert_healthy(rig, laptop, denies="curl")
    assert rig.root_version() == 5 + (rotations_since == 5)


@pytest.mark.parametrize("rotations_since", [0, 3])
def test_the_server_learns_back_a_revocation(rig, rotations_since):
    laptop, stolen = rig.laptop(), rig.key("online")
    with rig.lost():
        rig.revoke(stolen)
        laptop.sync()
    for _ in range(rotations_since):
        rig.rotate()
    assert_healthy(rig, laptop)
    listed = {key["id"]: key["status"] for key in rig.org.api.list("signing-keys")}
    assert listed[str(stolen.id)] == "revoked"
    assert stolen.public_key not in held(laptop).root.online_keys
    assert rig.org.api.list("admin-log")[0]["action"] == "root.recover"


def test_revoking_everything_after_a_restore_reaches_devices_that_were_ahead(rig):
    laptop = rig.laptop()
    with rig.lost():
        rig.rotate("root", "root", "online")
        rig.revoke("online")
        laptop.sync()
    rig.revoke("root")
    assert_healthy(rig, laptop)


def test_a_backup_from_before_every_key_was_revoked_is_refused_and_says_why(rig):
    rig.org.api.publish(deny("curl"))
    laptop = rig.laptop()
    with rig.lost():
        rig.revoke("root")
        laptop.sync()
    assert "Restore a later backup" in laptop.sync().errors[0]
    assert "Restore a later backup" in row(rig, laptop).sync_error
    assert "no-curl" in laptop.shell("curl x").stderr
    assert rig.root_version() == 1
    enroll(laptop.home, key=rig.org.enrollment_key, url="http://localhost", force=True)
    assert_healthy(rig, laptop)


def test_an_organisation_from_before_recovery_keys_recovers_too(rig):
    with rig.org.inside():
        first = replace(keys.newest_root(), recovery_keys=[])
        Root.objects.all().delete()
        SigningKey.objects.filter(purpose="recovery").delete()
        keys.add_root(first, [rig.steal("root")], cause="created")
        rig.org.org.root_fingerprint = root_fingerprint(first.to_payload())
        rig.org.org.save()
    key = rig.org.call(create_enrollment_key, name="old")[1]
    with rig.lost():
        laptop = rig.laptop(key)
        rig.rotate("root", "root")
        laptop.sync()
    assert_healthy(rig, laptop)


def test_a_device_cannot_move_the_chain_without_the_recovery_key(rig, globex):
    machine, own = rig.org.enroll(), Ed25519PrivateKey.generate()
    old_root, old_recovery = rig.steal("root"), rig.steal("recovery")
    rig.revoke("root")
    root = replace(machine.root, version=9, recovery_keys=[rig.key("recovery").public_key])

    def hand_back(root, *signers):
        entry = json.loads(dsse.sign(root.PAYLOAD_TYPE, root.to_payload(), signers))
        return machine.post("recovery", {"root": entry}).status_code

    assert hand_back(root, own, old_root, old_recovery, rig.steal("root")) == 409
    assert hand_back(replace(root, org=str(globex.org.id)), rig.steal("recovery")) == 409
    assert hand_back(replace(root, version=10**9), rig.steal("recovery")) == 409
    assert hand_back(replace(root, revoked_keys=[{}]), own) == 400
    for body in {}, {"root": []}, {"root": {"payload": "e30=", "payloadType": ""}}:
        assert machine.post("recovery", body).status_code == 400
    assert rig.root_version() == 2


def test_handing_back_the_same_root_again_changes_nothing(rig):
    laptop, machine = rig.laptop(), rig.org.enroll()
    with rig.lost():
        rig.revoke("online")
        laptop.sync()
    lost_root = json.loads(held(laptop).envelopes.roots)["roots"][-1]
    for _ in range(3):
        assert machine.post("recovery", {"root": lost_root}).status_code == 204
    assert rig.root_version() == 3


def test_a_device_enrolled_since_comes_back_into_its_group_and_can_be_revoked(rig):
    group = rig.org.call(create_group, slug="ci")
    rig.org.api.publish("rules: [{id: no-curl, deny: 'Bash:curl'}]", slug="ci")
    with rig.lost():
        rig.rotate("root")
        laptop = rig.laptop(rig.org.call(create_enrollment_key, name="ci", group=group)[1])
    assert_healthy(rig, laptop, denies="curl")
    device = row(rig, laptop)
    assert (device.group_id, device.enrollment_key_id) == (group.id, None)
    assert device.recovered_at and device.name

    rig.org.api.post(f"devices/{device.id}/revoke")
    assert "revoked" in laptop.sync().errors[0]


def test_a_device_whose_group_is_gone_gets_the_baseline_and_a_note(rig):
    with rig.lost():
        group = rig.org.call(create_group, slug="ci")
        laptop = rig.laptop(rig.org.call(create_enrollment_key, name="ci", group=group)[1])
    assert_healthy(rig, laptop)
    entry = rig.org.api.list("admin-log")[0]
    assert (entry["action"], entry["after"]["group"]) == ("device.recover", None)
    assert "not in this database" in entry["after"]["note"]


def test_an_altered_or_outdated_receipt_recovers_nothing(rig):
    with rig.lost():
        token = rig.org.enroll().token

    def status(token):
        return Http("/device/v1/", token).get("assignment").status_code

    for at in range(len("ckr_device_"), len(token), 7):
        assert status(token[:at] + ("1" if token[at] == "0" else "0") + token[at + 1 :]) == 401
    with rig.lost():
        assert status(token) == 200
    rig.revoke("recovery")
    assert status(token) == 401
    assert rig.org.api.list("devices") == []


@pytest.mark.parametrize("new_events", [0, 2])
def test_lost_events_are_sent_again_before_any_new_one(rig, new_events):
    laptop = rig.laptop()
    call(laptop, 2)
    laptop.sync()
    with rig.lost():
        call(laptop, 3)
        laptop.sync()
    call(laptop, new_events)
    assert laptop.sync().events_sent == 3 + new_events
    assert_all_stored_once(rig, laptop)
    assert laptop.sync().events_sent == 0


def test_events_come_back_from_earlier_days_and_enrollments_in_small_batches(rig, monkeypatch):
    monkeypatch.setattr("agent_client.limits.BATCH_EVENTS", 4)
    laptop = rig.laptop()
    with rig.lost():
        call(laptop, 5)
        laptop.sync()
        enroll(laptop.home, key=rig.org.enrollment_key, url="http://localhost", force=True)
        call(laptop, 3)
        laptop.sync()
    lines = laptop.home.audit_log.read_bytes().splitlines(keepends=True)
    laptop.home.audit_log.with_name("audit.log.2020-01-01").write_bytes(b"".join(lines[:2]))
    laptop.home.audit_log.write_bytes(b"".join(lines[2:]))
    refusals = iter([None, Answer(413)])
    rig.wire.taps["events"] = lambda forward: next(refusals, None) or forward()
    with closing(Journal(laptop.home)) as journal:
        syncer = Syncer(laptop.home, journal)
        # A round that is out of time sends one batch.
        assert [syncer.run(seconds=0).events_sent for _ in range(4)] == [2, 3, 3, 0]
    laptop.home.audit_log.write_bytes(b"".join(lines))
    assert_all_stored_once(rig, laptop)


def test_events_that_the_log_no_longer_has_are_counted_once(rig):
    laptop = rig.laptop()
    with rig.lost():
        call(laptop, 5)
        laptop.sync()
    laptop.home.audit_log.write_bytes(b"".join(laptop.home.audit_log.open("rb").readlines()[2:4]))
    assert [laptop.sync().events_sent for _ in range(2)] == [2, 0]
    assert row(rig, laptop).events_lost == 3
    assert [event["seq"] for event in rig.org.api.list("audit/events", flag="gap")] == [3]


def test_an_idle_resident_asks_after_its_events_once_and_again_after_an_outage(rig):
    laptop = rig.laptop()
    with closing(Journal(laptop.home)) as journal:
        syncer = Syncer(laptop.home, journal)
        with rig.lost():
            call(laptop, 2)
            syncer.run()
            rig.wire.seen.clear()
            syncer.run()
            assert rig.wire.seen == ["assignment"]
        rig.wire.is_down = True
        syncer.run()
        rig.wire.is_down = False
        assert syncer.run().events_sent == 2
    assert_all_stored_once(rig, laptop)
