"""Rotating and revoking, as the real client sees them."""

import json
import shutil
from dataclasses import replace
from itertools import count

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from agent_client.files import replace_file
from agent_client.trust import cache
from agent_client.trust.dsse import encode_public_key
from bundles.groups import create_group
from bundles.models import Bundle, SigningKey
from controlplane.fleet.enrollment import create_enrollment_key
from tests.keys.rig import assert_healthy, cached, extended, forged, held
from tests.support.server import deny, verbs_sent

CHANGES = {
    "rotate": lambda rig: rig.rotate("online"),
    "rotate root": lambda rig: rig.rotate("root"),
    "revoke": lambda rig: rig.revoke("online"),
    "revoke root": lambda rig: rig.revoke("root"),
}


class Crash(BaseException):
    pass


def test_a_device_follows_every_kind_of_change_that_it_missed(rig):
    laptop = rig.laptop()
    for change in [*CHANGES.values()] * 3:
        change(rig)
    rig.org.api.publish(deny("curl"))
    assert_healthy(rig, laptop, denies="curl")
    assert held(laptop).root.version == 13
    # With the enrollment key from before.
    assert_healthy(rig, rig.laptop(), denies="curl")


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("route", ["root", "bundles"])
def test_a_change_between_a_devices_requests_costs_no_error(rig, change, route):
    laptop = rig.laptop()
    rig.org.api.publish(deny("curl"))

    def change_first(forward):
        rig.wire.taps.clear()
        CHANGES[change](rig)
        return forward()

    rig.wire.taps[route] = change_first
    assert laptop.sync().errors == []
    assert "no-curl" in laptop.shell("curl x").stderr
    assert_healthy(rig, laptop)


@pytest.mark.parametrize("publishes", [False, True])
def test_no_crash_between_writes_looks_like_tampering(rig, monkeypatch, publishes):
    laptop = rig.laptop()

    def sync_until(last_write):
        writes = count(1)

        def write(path, data):
            replace_file(path, data)
            assert cached(laptop).verified
            assert not cached(laptop).tamper
            if next(writes) == last_write:
                raise Crash

        with monkeypatch.context() as patch, pytest.raises(Crash):
            patch.setattr(cache, "replace_file", write)
            laptop.sync()

    for last_write in range(1, 8):
        # The second crash comes while the first is still to be put right.
        for again in last_write, 2:
            rig.revoke("online")
            if publishes:
                rig.org.api.publish(deny(f"p{last_write}-{again}"))
            sync_until(again)
        assert_healthy(rig, laptop)
        assert not cached(laptop).is_unfinished
    rig.rotate()
    sync_until(3)
    assert cached(laptop).is_unfinished
    assert_healthy(rig, laptop)
    assert not cached(laptop).is_unfinished
    assert not list(laptop.home.trust.glob("*/incoming"))


def test_files_put_back_from_before_a_rotation_are_tampering(rig, tmp_path):
    laptop = rig.laptop()
    current = next(laptop.home.trust.glob("*/current"))
    shutil.copytree(current, tmp_path / "saved")
    rig.rotate()
    laptop.sync()
    shutil.copytree(tmp_path / "saved", current, dirs_exist_ok=True)
    assert "root is older" in cached(laptop).tamper


def test_a_made_up_unfinished_change_does_not_hide_tampering(rig):
    laptop = rig.laptop()
    files, current = held(laptop).envelopes, next(laptop.home.trust.glob("*/current"))
    parts = b"checkrein incoming 1", files.roots, files.assignment, files.bundle
    current.with_name("incoming").write_bytes(b"\0".join(parts))
    (current / "assignment.json").unlink()
    assert "deleted" in cached(laptop).tamper


@pytest.mark.parametrize("change", CHANGES)
def test_a_device_that_has_seen_the_change_refuses_the_old_key(rig, change):
    laptop, stolen = rig.laptop(), rig.steal("online")
    before = held(laptop)
    CHANGES[change](rig)
    laptop.sync()
    after = held(laptop)
    for envelopes, cause in (before.envelopes, "root is older"), (after.envelopes, "signature"):
        rig.wire.serve(forged(envelopes, after, stolen, sequence=999))
        assert cause in laptop.sync().errors[0]
        assert held(laptop) == after


@pytest.mark.parametrize("sequence", [10**12, 10**15 - 1, 10**40])
def test_a_revocation_frees_a_device_from_a_forged_sequence(rig, sequence):
    laptop = rig.laptop()
    genuine = held(laptop)
    rig.wire.serve(forged(genuine.envelopes, genuine, rig.steal("online"), sequence=sequence))
    laptop.sync()
    assert held(laptop).assignment.sequence == sequence
    rig.wire.taps.clear()
    laptop.sync()

    rig.revoke("online")
    rig.org.api.publish(deny("curl"))
    assert_healthy(rig, laptop, denies="curl")
    assert held(laptop).assignment.sequence == 1


@pytest.mark.parametrize(
    ("change", "stolen"), [("rotate root", ["root"]), ("revoke root", ["root", "recovery"])]
)
def test_old_root_keys_cannot_start_a_longer_chain(rig, change, stolen):
    laptop, signers = rig.laptop(), [rig.steal(purpose) for purpose in stolen]
    first, own = held(laptop), Ed25519PrivateKey.generate()
    CHANGES[change](rig)
    laptop.sync()
    after, roots, public = held(laptop), first.envelopes.roots, encode_public_key(own.public_key())
    for version in range(2, 6):
        root = replace(after.root, version=version, root_keys=[public], online_keys=[public])
        roots = extended(roots, root, [*signers, own])
    rig.wire.serve(forged(replace(after.envelopes, roots=roots), after, own, sequence=999))
    assert "recovery key" in laptop.sync().errors[0]
    assert held(laptop) == after


def test_every_bundle_is_signed_again_and_the_old_private_keys_are_gone(rig):
    group = rig.org.call(create_group, slug="ci")
    rig.org.api.publish("rules: [{id: no-curl, deny: 'Bash:curl'}]", slug="ci")
    laptop = rig.laptop(rig.org.call(create_enrollment_key, name="ci", group=group)[1])
    rig.rotate("root")
    rig.revoke("root")
    with rig.org.inside():
        assert Bundle.objects.exclude(group_version=None).exists()
        for bundle in Bundle.objects.all():
            signers = [each["keyid"] for each in json.loads(bundle.envelope)["signatures"]]
            assert signers == [rig.key("online").fingerprint]
        states = [(key.status, bool(key.sealed_private_key)) for key in SigningKey.objects.all()]
    assert sorted(states) == [("active", True)] * 3 + [("revoked", False)] * 5
    assert_healthy(rig, laptop, denies="curl")


def test_a_publish_that_commits_after_a_revocation_is_still_served_signed(rig):
    laptop = rig.laptop()
    rig.org.api.publish(deny("curl"))
    with rig.org.inside():
        late = list(Bundle.objects.all())
        rig.revoke("online")
        for bundle in late:
            bundle.save()
    assert_healthy(rig, laptop, denies="curl")


def test_a_poll_after_a_rotation_is_one_read_again(rig):
    laptop = rig.laptop()
    rig.rotate("root")
    laptop.sync()

    def counted(forward):
        with verbs_sent() as sent:
            answer = forward()
        assert (answer.status, sent) == (304, ["SELECT"])
        return answer

    rig.wire.taps["assignment"] = counted
    assert not laptop.sync().updated
