"""A client that cannot read its bundle is assigned its last good one again.

Otherwise it would refuse the whole assignment, and miss a quarantine, a release or a new key.
"""

from collections.abc import Mapping

from django.db.models import F

from bundles.models import Assignment, Bundle
from controlplane.fleet.models import Device

# How client 0.1, which sends no `unsupported`, starts its `sync_error`.
_UPGRADE = "Upgrade Checkrein: the bundle"


def note_refusal(*, device: Device, report: Mapping[str, object]) -> None:
    """Call after the heartbeat has been recorded."""
    refusing = Assignment.objects.filter(device=device).exclude(last_good=F("bundle"))
    if digest := report.get("unsupported"):
        if not (isinstance(digest, str) and digest.isalnum()):
            return
        refusing = refusing.filter(bundle__digest=digest)
    elif "unsupported" in report or not str(report.get("sync_error")).startswith(_UPGRADE):
        return
    version = Device.objects.values_list("client_version", flat=True).get(id=device.id)
    refusing.update(refused=F("bundle"), refused_by=version, facts="")


def readable(wanted: Bundle, assignment: Assignment, device: Device) -> Bundle:
    """The bundle to assign. Forgets a refusal of another bundle, or by another client."""
    if (assignment.refused_id, assignment.refused_by) == (wanted.id, device.client_version):
        return assignment.last_good or wanted
    assignment.refused, assignment.refused_by = None, ""
    return wanted
