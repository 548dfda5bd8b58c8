"""Which devices are in which group. Making a group signs, so that is in `bundles.groups`."""

from collections.abc import Collection
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from controlplane.errors import Conflict
from controlplane.fleet.models import Device, Group
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope

MOST_MOVED = 10_000
_NAMED_IN_THE_LOG = 100


def list_groups(*, actor: Actor) -> QuerySet[Group]:
    """Each with its `device_count`."""
    actor.require(Scope.DEVICES_READ)
    enrolled = Count("devices", filter=Q(devices__revoked_at=None))
    groups = Group.objects.select_related("policy__current_version")
    return groups.annotate(device_count=enrolled).order_by("policy__slug")


@transaction.atomic
def move_devices(*, actor: Actor, device_ids: Collection[UUID], group: Group | None) -> int:
    """Moves all or none, and returns how many were not there already. None is no group."""
    actor.require(Scope.DEVICES_WRITE)
    if not 1 <= len(device_ids) <= MOST_MOVED:
        raise ValidationError(f"Choose between 1 and {MOST_MOVED:,} devices.")
    chosen = Device.objects.filter(id__in=device_ids)
    locked = chosen.select_for_update(no_key=True).order_by("id")
    found = list(locked.only("name", "group_id"))
    if len(found) != len(set(device_ids)):
        raise Device.DoesNotExist
    if group:
        # It must outlast this. After the devices, as an approval locks them.
        Group.objects.select_for_update(no_key=True).get(id=group.id)
    moved = [device for device in found if device.group_id != (group and group.id)]
    if moved:
        left = Group.objects.filter(id__in={device.group_id for device in moved})
        before = {"groups": sorted(left.values_list("policy__slug", flat=True))}
        chosen.update(group=group)
        names = [str(device) for device in moved[:_NAMED_IN_THE_LOG]]
        after = {"group": group.slug if group else None, "count": len(moved), "devices": names}
        target = moved[0] if len(moved) == 1 else group or actor.org
        admin_log.record(actor, "device.regroup", target, before=before, after=after)
    return len(moved)


@transaction.atomic
def delete_group(*, actor: Actor, group: Group) -> None:
    """Its policy keeps its history, and a new group with the same slug takes it up."""
    actor.require(Scope.DEVICES_WRITE)
    group = Group.objects.select_for_update().get(id=group.id)
    if group.devices.filter(revoked_at=None).exists():
        raise Conflict("This group has devices. Move them out first.")
    if any(key.status == "active" for key in group.enrollment_keys.all()):
        raise Conflict("An enrollment key still puts devices in this group. Revoke it first.")
    admin_log.record(actor, "group.delete", group)
    group.delete()
