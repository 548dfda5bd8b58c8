"""Which bundle each device should hold, against the one that it reports."""

from typing import Any

from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.functions import Coalesce, Concat

from bundles.models import Bundle
from controlplane.fleet.models import Device
from controlplane.fleet.standing import whether, with_standing
from controlplane.orgs.access import Actor, Scope


def list_devices(*, actor: Actor) -> QuerySet[Any]:
    actor.require(Scope.DEVICES_READ)
    return with_bundles()


def with_bundles() -> QuerySet[Any]:
    """Devices `with_standing`, each with `up_to_date`, `client_too_old` and what it wants and has.

    The `active_` values are None unless it reports a bundle of ours, and the `_group_` ones
    unless there is a group.
    """
    active = Bundle.objects.filter(digest=OuterRef("bundle_digest"))
    # A pair is named by its upper version too, and that is never null.
    bundles = Bundle.objects.alias(upper=Coalesce("group_version", "version"))
    due = bundles.filter(version=OuterRef("wanted_id"), upper=OuterRef("wanted_upper_id"))
    # To count those that are behind, one set serves every device. `due` is a search for each.
    known = bundles.values_list(_as_one("digest", "version", "upper"))
    return with_standing(
        Device.objects.select_related("org", "policy", "group__policy")
        .annotate(
            wanted_id=wanted("policy", "id"),
            wanted_upper_id=Coalesce(wanted("group__policy", "id"), wanted("policy", "id")),
            wanted_version=wanted("policy", "number"),
            wanted_group_version=wanted("group__policy", "number"),
            active_policy=Subquery(active.values("version__policy__slug")),
            active_version=Subquery(active.values("version__number")),
            active_group=Subquery(active.values("group_version__policy__slug")),
            active_group_version=Subquery(active.values("group_version__number")),
        )
        .alias(held_and_wanted=_as_one("bundle_digest", "wanted_id", "wanted_upper_id"))
        .annotate(
            # Empty until a device has asked for that pair.
            wanted_digest=Coalesce(Subquery(due.values("digest")), Value("")),
            up_to_date=whether(Q(held_and_wanted__in=known)),
            client_too_old=whether(
                Q(assignment__refused__isnull=False, assignment__refused_by=F("client_version"))
            ),
        )
        .order_by("name", "id")
    )


def wanted(policy: str, field: str) -> Case:
    """As `Policy.version_id_for`."""
    in_rollout = Q(ring__lt=F(f"{policy}__candidate_percent"))
    return Case(
        When(in_rollout, then=F(f"{policy}__candidate__{field}")),
        default=F(f"{policy}__current_version__{field}"),
    )


def _as_one(*fields: str) -> Concat:
    return Concat(*fields, output_field=TextField())
