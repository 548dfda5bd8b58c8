"""Changing the key that encrypts the signing keys. This process plays a server left running."""

from io import StringIO

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command

from bundles import keys
from bundles.sealing import label_of, label_of_key
from controlplane import environment, startup
from controlplane.key_file import KeyFile, read_key
from tests.support.server import Org, deny

NEW = "a new key, long enough to be accepted"


class Crash(BaseException):
    pass


@pytest.fixture
def file(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(startup, "migrate", lambda: None)
    path = tmp_path / "key-encryption-key"
    path.write_text(settings.KEY_ENCRYPTION_KEY)
    settings.KEY_ENCRYPTION_KEY_FILE = KeyFile(path, at_start=settings.KEY_ENCRYPTION_KEY)
    return settings.KEY_ENCRYPTION_KEY_FILE


def rotate():
    call_command("rotate_encryption_key", stdout=(output := StringIO()))
    return output.getvalue()


def labels(*orgs):
    found = set()
    for org in orgs:
        with org.inside():
            found |= {label_of(key.sealed_private_key) for key in keys.active_keys()}
    return found


def assert_signs(org):
    assert org.api.post("signing-keys/rotate", {"purpose": "root"}).status_code == 200
    assert org.api.publish(deny("curl")).status_code == 200


def test_a_running_server_follows_the_file_and_makes_new_keys_under_it(acme, globex, file):
    retired = file.retired(label_of_key(file.at_start))
    assert f"need the old key, which is in {retired}" in rotate()
    assert read_key(retired) == file.at_start != read_key(file.path)
    assert file.path.stat().st_mode & 0o777 == 0o600
    assert acme.api.list("admin-log")[0]["action"] == "encryption_key.rotate"
    retired.unlink()
    assert_signs(acme)
    assert labels(acme, globex, Org("Initech")) == {label_of_key(read_key(file.path))}


@pytest.mark.parametrize(
    ("owner", "step", "survived"),
    [
        (KeyFile, "flush_folder", 0),
        (keys, "store_private", 4),
        (KeyFile, "flush_folder", 1),
        (KeyFile, "flush_folder", 2),
    ],
)
def test_a_crash_at_any_step_loses_nothing(
    acme, globex, file, settings, monkeypatch, owner, step, survived
):
    real, calls = getattr(owner, step), iter(range(survived))

    def crash_in_time(*args, **options):
        if next(calls, None) is None:
            raise Crash
        return real(*args, **options)

    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(owner, step, crash_in_time)
        rotate()
    assert len(labels(acme, globex)) == 1
    assert_signs(acme)

    with monkeypatch.context() as patch:
        patch.setenv("CHECKREIN_DATA", str(file.path.parent))
        patch.delenv("CHECKREIN_KEY_ENCRYPTION_KEY", raising=False)
        restarted = environment.key_encryption_key()
    settings.KEY_ENCRYPTION_KEY, settings.KEY_ENCRYPTION_KEY_FILE = restarted
    assert_signs(globex)
    rotate()
    assert labels(acme, globex) == {label_of_key(read_key(file.path))}
    assert read_key(file.retired(label_of_key(file.at_start))) == file.at_start
    assert not file.next.exists()


def test_a_key_from_the_environment_changes_in_three_steps(acme, file, settings):
    old, settings.KEY_ENCRYPTION_KEY_FILE = settings.KEY_ENCRYPTION_KEY, None
    with pytest.raises(CommandError, match="CHECKREIN_NEXT_KEY_ENCRYPTION_KEY"):
        rotate()

    settings.NEXT_KEY_ENCRYPTION_KEY = NEW
    assert_signs(acme)
    # Other servers may not have been given the new key yet.
    assert labels(acme, Org("Initech")) == {label_of_key(old)}
    assert "(6 changed)" in rotate()
    assert "(0 changed)" in rotate()
    assert_signs(acme)

    settings.KEY_ENCRYPTION_KEY, settings.NEXT_KEY_ENCRYPTION_KEY = NEW, ""
    assert_signs(acme)
    settings.KEY_ENCRYPTION_KEY = old
    with pytest.raises(ImproperlyConfigured, match=label_of_key(NEW)):
        keys.check_keys_open()
