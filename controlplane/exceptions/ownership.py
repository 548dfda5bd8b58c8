"""Whether a request is the approver's own.

No account is tied to a device, so this goes by what the device says of its user. It stops an admin
from approving their own request by habit or by mistake, not one who sets out to disguise it.
"""

import re
from collections.abc import Iterable

from agent_client.allowances.grants import address_digest
from controlplane.exceptions.models import ExceptionRequest
from controlplane.fleet.models import Device, Group
from controlplane.orgs.access import Actor
from controlplane.orgs.models import Membership, Role


def is_only_admin(actor: Actor) -> bool:
    admins = Membership.objects.filter(role__in=(Role.OWNER, Role.ADMIN), user__is_active=True)
    return not actor.membership or not admins.exclude(id=actor.membership.id).exists()


def why_own(actor: Actor, request: ExceptionRequest) -> str:
    """A clause such as "you filed it", or "". A token counts as its member."""
    if actor.membership and request.filed_by == actor.membership.user.email:
        return "you filed it"
    return why_own_device(actor, request.device, also_known_as=request.user)


def why_own_device(actor: Actor, device: Device, *, also_known_as: str = "") -> str:
    requests = ExceptionRequest.objects.filter(device=device)
    if _is_among_addresses(actor, requests.values_list("addresses", flat=True)):
        return "git on that machine uses your email address"
    if _is_among_users(actor, [device.user, also_known_as]):
        return "that machine's user name matches your email address"
    return ""


def has_device_in(actor: Actor, group: Group) -> bool:
    devices = Device.objects.filter(group=group, revoked_at=None)
    addresses = ExceptionRequest.objects.filter(device__in=devices).values_list("addresses")
    users = devices.values_list("user", flat=True).distinct()
    return _is_among_users(actor, users) or _is_among_addresses(actor, (a for (a,) in addresses))


def _is_among_addresses(actor: Actor, lists: Iterable[list[str]]) -> bool:
    if not actor.membership:
        return False
    own = address_digest(str(actor.org.id), actor.membership.user.email)
    return any(own in digests for digests in lists)


def _is_among_users(actor: Actor, users: Iterable[str]) -> bool:
    if not actor.membership:
        return False
    own = _plain_name(actor.membership.user.email)
    return bool(own) and any(_plain_name(user) == own for user in users)


def _plain_name(name: str) -> str:
    """`CORP\\First.Last`, `first_last` and `first.last+work@example.com` are one name."""
    name = re.split("[@+]", name.rpartition("\\")[2])[0]
    return re.sub(r"[\W_]", "", name).casefold()
