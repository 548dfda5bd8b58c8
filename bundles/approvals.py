"""The second approver. Where one is required, a new text is proposed, and they publish it."""

from dataclasses import asdict

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from bundles import rollouts
from bundles.publishing import add_version, claim_draft, publish_policy
from bundles.rollouts import TO_ALL, Stage
from controlplane.errors import Conflict
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope
from controlplane.orgs.models import Membership, Role
from controlplane.policies import drafts
from controlplane.policies.models import Policy, PolicyVersion, Proposal
from controlplane.policies.review import compile_tested
from controlplane.text import checked

State = Proposal.State


@transaction.atomic
def require_approval(*, actor: Actor, required: bool) -> None:
    actor.require(Scope.MEMBERS_WRITE)
    if actor.role != Role.OWNER:
        raise PermissionDenied("Only an owner can change whether a second approver is required.")
    org = actor.org
    if required == org.requires_approval:
        return
    if required and Membership.objects.exclude(role=Role.VIEWER).count() < 2:
        raise Conflict("Nobody could approve a change. Add a second admin first.")
    org.requires_approval = required
    org.save(update_fields=["requires_approval"])
    before, after = ({"requires_approval": value} for value in (not required, required))
    admin_log.record(actor, "org.approval", org, before=before, after=after)


def list_proposals(*, actor: Actor) -> QuerySet[Proposal]:
    actor.require(Scope.POLICIES_READ)
    return Proposal.objects.select_related("policy", "base", "version").order_by("-created_at")


def submit(
    *,
    actor: Actor,
    policy: Policy,
    source: str,
    note: str = "",
    revision: int | None = None,
    base_version: int | None = None,
    stage: Stage = TO_ALL,
) -> PolicyVersion | Proposal:
    """As `publish_policy`, except that a text which needs a second admin is proposed."""
    actor.require(Scope.POLICIES_WRITE)
    source = drafts.clean_source(source)
    if not (actor.org.requires_approval and policy.lacks(source)):
        return publish_policy(
            actor=actor,
            policy=policy,
            source=source,
            note=note,
            revision=revision,
            base_version=base_version,
            stage=stage,
        )
    note = checked(note.strip(), what="The note", limit=500, required=False)
    compile_tested(policy, source)
    with transaction.atomic():
        draft = claim_draft(policy, source, revision=revision, base_version=base_version)
        drafts.replace_text(draft, actor=actor, source=source)
        terms = {"source": source, "base": draft.policy.latest, "note": note, **asdict(stage)}
        pending = policy.proposals.filter(state=State.PENDING)
        # A job that runs again asks for nothing new.
        if same := pending.filter(**terms).first():
            return same
        for earlier in pending:
            _close(actor, earlier, State.WITHDRAWN, "Replaced by a later proposal.")
        proposer = actor.membership.user if actor.membership else None
        proposal = policy.proposals.create(proposer=proposer, author=actor.label, **terms)
        after = {"base_version": proposal.base.number, "note": note, "percent": stage.percent}
        admin_log.record(actor, "proposal.create", proposal, after=after)
    return proposal


def approve(*, actor: Actor, proposal: Proposal, comment: str = "") -> PolicyVersion:
    """Publishes exactly what was proposed. Later edits stay in the draft."""
    actor.require(Scope.POLICIES_WRITE)
    if is_own(actor, proposal):
        raise PermissionDenied("You proposed this, so another admin must approve it.")
    compiled = compile_tested(proposal.policy, proposal.source)
    with transaction.atomic():
        policy = _lock_pending(proposal)
        if proposal.base_id != policy.latest.id:
            raise Conflict(
                f"This was proposed as a change to version {proposal.base.number}, and the policy "
                f"is now at version {policy.latest.number}. Propose it again."
            )
        proposal.version = version = add_version(
            policy, proposal.source, compiled, author=proposal.author, note=proposal.note
        )
        stage = Stage(
            percent=proposal.percent, halt_above=proposal.halt_above, min_calls=proposal.min_calls
        )
        rollouts.begin(actor, policy, version, stage)
        _close(actor, proposal, State.APPROVED, comment)
        before = {"version": proposal.base.number}
        after = {"version": version.number, "note": proposal.note, "author": proposal.author}
        admin_log.record(actor, "policy.publish", policy, before=before, after=after)
    return version


@transaction.atomic
def reject(*, actor: Actor, proposal: Proposal, comment: str = "") -> None:
    """Its own proposer withdraws it. The draft keeps the text."""
    actor.require(Scope.POLICIES_WRITE)
    _lock_pending(proposal)
    _close(actor, proposal, State.WITHDRAWN if is_own(actor, proposal) else State.REJECTED, comment)


def is_own(actor: Actor, proposal: Proposal) -> bool:
    return actor.membership is not None and actor.membership.user_id == proposal.proposer_id


def _lock_pending(proposal: Proposal) -> Policy:
    policy = drafts.lock_draft(proposal.policy, revision=None).policy
    proposal.refresh_from_db()
    if proposal.state != State.PENDING:
        raise Conflict(f"This proposal has been {proposal.state}, by {proposal.decided_by}.")
    return policy


def _close(actor: Actor, proposal: Proposal, state: str, comment: str) -> None:
    proposal.comment = checked(comment.strip(), what="The comment", limit=500, required=False)
    proposal.state, proposal.decided_by, proposal.decided_at = state, actor.label, timezone.now()
    proposal.save()
    after = {"state": state, "author": proposal.author, "comment": proposal.comment}
    admin_log.record(actor, "proposal.decide", proposal, after=after)
