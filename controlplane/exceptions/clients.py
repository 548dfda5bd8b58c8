"""Which clients honour an exception. An older one ignores it, and goes on denying."""

import re

from controlplane.fleet.models import Device, Group

FIRST_VERSION = "0.2.0"


def is_too_old(client_version: str) -> bool:
    """One that gives no version is taken to be."""
    return _release(client_version) < _release(FIRST_VERSION)


def count_too_old(group: Group) -> int:
    devices = Device.objects.filter(group=group, revoked_at=None)
    return sum(map(is_too_old, devices.values_list("client_version", flat=True)))


def _release(version: str) -> tuple[int, ...]:
    found = re.match(r"(\d+)\.(\d+)", version)
    return tuple(map(int, found.groups())) if found else ()
