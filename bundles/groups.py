"""Makes a group, with the policy that it adds to the baseline."""

from django.db import transaction

from bundles.publishing import create_policy
from controlplane.errors import Conflict
from controlplane.fleet.models import Group
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.models import Policy


@transaction.atomic
def create_group(*, actor: Actor, slug: str, name: str = "") -> Group:
    actor.require(Scope.DEVICES_WRITE)
    actor.require(Scope.POLICIES_WRITE)
    actor.org.lock()
    if Group.objects.filter(policy__slug=slug).exists():
        raise Conflict(f"There is already a group called {slug}.")
    layer = Policy.Layer.GROUP
    # A group that was deleted has left its policy.
    policy = Policy.objects.filter(slug=slug, layer=layer).first()
    group = Group.objects.create(
        policy=policy or create_policy(actor=actor, slug=slug, name=name, layer=layer)
    )
    admin_log.record(actor, "group.create", group, after={"name": group.name})
    return group
