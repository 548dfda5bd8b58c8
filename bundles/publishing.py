"""Compiles, numbers and signs a policy version, and starts its rollout, in one transaction."""

import re
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max

from agent_client.engine.policy import STARTER_POLICY
from bundles import rollouts
from bundles.compiling import sign_version
from bundles.rollouts import TO_ALL, Stage
from controlplane.errors import Conflict
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope
from controlplane.policies import drafts
from controlplane.policies.models import DEFAULT_SLUG, Draft, Policy, PolicyVersion, Rollout
from controlplane.policies.review import compile_tested
from controlplane.text import checked

_SLUG = re.compile(r"[a-z0-9][a-z0-9-]{0,59}")
# These would be hidden by the routes that sit beside a policy's own.
_RESERVED_SLUGS = ("new", "validate")
GROUP_STARTER = """\
# This group's devices enforce their baseline too, and the stricter answer wins.
version: '1'

rules: []

packs:
  enabled: []  # such as [database, kubernetes.kubectl]
"""


class VersionConflict(Conflict):
    """Another version has been published since the one that the caller built on."""

    def __init__(self, current: PolicyVersion) -> None:
        super().__init__(f"The current version is {current.number}, by {current.author}.")
        self.current = current


@transaction.atomic
def create_policy(
    *,
    actor: Actor,
    slug: str,
    name: str = "",
    source: str | None = None,
    layer: str = Policy.Layer.BASELINE,
) -> Policy:
    """Publishes version 1, so that a policy always has a bundle to assign.

    Where a second admin must approve, that is a text which loosens nothing, and `source` is
    left in the draft.
    """
    actor.require(Scope.POLICIES_WRITE)
    if not _SLUG.fullmatch(slug):
        raise ValidationError("A slug is up to 60 lower-case letters, digits and hyphens.")
    if slug in _RESERVED_SLUGS:
        raise ValidationError(f"The slug {slug} is reserved. Choose another.")
    name = checked(name.strip() or slug, what="The policy's name", limit=100)
    policy = Policy(slug=slug, name=name, layer=layer)
    first = STARTER_POLICY if policy.is_baseline else GROUP_STARTER
    if policy.is_baseline and actor.org.requires_approval:
        first = Policy.objects.get(slug=DEFAULT_SLUG).published.source
    source = first if source is None else drafts.clean_source(source)
    first = first if actor.org.requires_approval else source
    compiled = compile_tested(policy, first)
    actor.org.lock()
    if Policy.objects.filter(slug=slug).exists():
        raise Conflict(f"There is already a policy called {slug}.")
    policy.save()
    Draft.objects.create(policy=policy, source=source, author=actor.label)
    policy.current_version = add_version(policy, first, compiled, author=actor.label, note="")
    policy.save(update_fields=["current_version"])
    admin_log.record(actor, "policy.create", policy, after={"name": name, "version": 1})
    return policy


def publish_policy(
    *,
    actor: Actor,
    policy: Policy,
    source: str,
    note: str = "",
    revision: int | None = None,
    base_version: int | None = None,
    stage: Stage = TO_ALL,
) -> PolicyVersion:
    """Publish `source` and make it the draft. If devices have that text, return its version.

    `revision` names the draft that the caller has seen, and may replace. Without it, a draft
    with other unpublished changes raises DraftConflict. A bad policy raises PolicyError.
    """
    actor.require(Scope.POLICIES_WRITE)
    note = checked(note.strip(), what="The note", limit=500, required=False)
    source = drafts.clean_source(source)
    # Before the transaction, because on SQLite that holds up every other writer.
    compiled = compile_tested(policy, source) if policy.lacks(source) else None
    with transaction.atomic():
        draft = claim_draft(policy, source, revision=revision, base_version=base_version)
        fresh = draft.policy
        before = {"version": fresh.latest.number, "revision": draft.revision}
        changed = fresh.lacks(source) or source != draft.source
        drafts.replace_text(draft, actor=actor, source=source)
        if not fresh.lacks(source):
            version = _steer(actor, fresh, source, stage)
        elif actor.org.requires_approval:
            raise Conflict("This organisation needs a second admin to approve each new version.")
        else:
            compiled = compiled or compile_tested(fresh, source)
            version = add_version(fresh, source, compiled, author=actor.label, note=note)
            rollouts.begin(actor, fresh, version, stage)
        if changed:
            after = {"version": version.number, "revision": draft.revision, "note": note}
            after |= {"percent": stage.percent} if stage.percent < 100 else {}
            admin_log.record(actor, "policy.publish", policy, before=before, after=after)
    policy.refresh_from_db()
    return version


def claim_draft(
    policy: Policy, source: str, *, revision: int | None, base_version: int | None
) -> Draft:
    """Locks the draft, unless `source` would replace work that the caller has not seen."""
    draft = drafts.lock_draft(policy, revision=revision)
    if base_version is not None and base_version != draft.policy.latest.number:
        raise VersionConflict(draft.policy.latest)
    if revision is None and draft.unpublished and draft.source != source:
        raise drafts.DraftConflict(
            f"{draft.author} has unpublished changes in the draft. Publish or discard them, "
            f"or replace them by sending revision {draft.revision}.",
            draft,
        )
    return draft


def add_version(
    policy: Policy, source: str, compiled: dict[str, Any], *, author: str, note: str
) -> PolicyVersion:
    number = policy.versions.aggregate(last=Max("number", default=0))["last"] + 1
    version = PolicyVersion.objects.create(
        policy=policy, number=number, source=source, author=author, note=note
    )
    sign_version(version, compiled)
    return version


def _steer(actor: Actor, policy: Policy, source: str, stage: Stage) -> PolicyVersion:
    """During a rollout, publishing one of its two texts again says which the fleet is to have."""
    if policy.candidate is None:
        return policy.published
    rollout = policy.candidate.rollout
    if source != policy.candidate.source:
        rollouts.roll_back(actor=actor, rollout=rollout)
        return rollout.previous
    if rollout.state == Rollout.State.HALTED:
        raise Conflict(f"The rollout of {rollout} has halted. Resume, promote or roll it back.")
    # A job that runs again must not take it from devices that an admin has since given it.
    rollouts.set_percent(actor=actor, rollout=rollout, percent=max(stage.percent, rollout.percent))
    return rollout.version
