"""Moves a published version to more of the fleet, to all of it, or back out.

No device row is written: each is assigned its version by its ring when it next polls.
"""

from dataclasses import asdict, dataclass

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from controlplane.errors import Conflict
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope
from controlplane.policies import drafts
from controlplane.policies.models import OPEN_STATES, Draft, Policy, PolicyVersion, Rollout

State = Rollout.State
MOST_CALLS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Stage:
    """The fields of `Staged`, which explains them."""

    percent: int = 100
    halt_above: float = 5
    min_calls: int = 50

    def __post_init__(self) -> None:
        if not 1 <= self.percent <= 100:
            raise ValidationError("A rollout reaches between 1 and 100 percent of devices.")
        if not 0 <= self.halt_above <= 100:
            raise ValidationError("The threshold for halting is between 0 and 100 points.")
        if not 1 <= self.min_calls <= MOST_CALLS:
            raise ValidationError(f"A halt needs between 1 and {MOST_CALLS:,} calls.")


TO_ALL = Stage()


def list_rollouts(*, actor: Actor, policy: Policy) -> QuerySet[Rollout]:
    actor.require(Scope.POLICIES_READ)
    rollouts = policy.rollouts.select_related("version", "previous")
    return rollouts.defer("version__source", "previous__source").order_by("-version__number")


def begin(actor: Actor, policy: Policy, version: PolicyVersion, stage: Stage) -> None:
    """The caller holds the draft's lock, and has just read `policy`."""
    closing = {"state": State.SUPERSEDED, "changed_at": timezone.now(), "changed_by": actor.label}
    policy.rollouts.filter(state__in=OPEN_STATES).update(**closing)
    rollout = Rollout(policy=policy, version=version, previous=policy.published, **asdict(stage))
    _enter(rollout, State.PROMOTED if stage.percent == 100 else State.RUNNING, actor)


@transaction.atomic
def set_percent(
    *, actor: Actor, rollout: Rollout, percent: int, forgiven: tuple[int, int] | None = None
) -> None:
    """100 promotes it. A halted one resumes, and is judged by its calls past `forgiven`."""
    _lock(actor, rollout)
    Stage(percent=percent)
    if (rollout.state, percent) == (State.PROMOTED, 100):
        return
    if not rollout.is_open:
        raise Conflict(f"The rollout of {rollout} is over: it was {rollout.get_state_display()}.")
    before = _facts(rollout)
    if rollout.state == State.HALTED and forgiven:
        rollout.forgiven_calls, rollout.forgiven_denials = forgiven
    if (rollout.state, rollout.percent) != (State.RUNNING, percent):
        rollout.percent = percent
        _enter(rollout, State.PROMOTED if percent == 100 else State.RUNNING, actor)
        action = "rollout.promote" if percent == 100 else "rollout.stage"
        admin_log.record(actor, action, rollout, before=before, after=_facts(rollout))


def promote(*, actor: Actor, rollout: Rollout) -> None:
    set_percent(actor=actor, rollout=rollout, percent=100)


@transaction.atomic
def halt(*, actor: Actor, rollout: Rollout, reason: str) -> None:
    """Its devices return to the previous version, until it is resumed or promoted."""
    _lock(actor, rollout)
    if rollout.state == State.RUNNING:
        before, rollout.halt_reason = _facts(rollout), reason
        _enter(rollout, State.HALTED, actor)
        after = _facts(rollout) | {"reason": reason}
        admin_log.record(actor, "rollout.halt", rollout, before=before, after=after)


@transaction.atomic
def roll_back(*, actor: Actor, rollout: Rollout) -> None:
    """Every device returns to the version that this one replaced. So does an unedited draft."""
    draft = _lock(actor, rollout)
    if rollout.state == State.ROLLED_BACK:
        return
    if why := why_not_roll_back(rollout):
        raise Conflict(why)
    before = _facts(rollout)
    _enter(rollout, State.ROLLED_BACK, actor)
    if draft.source == rollout.version.source:
        drafts.replace_text(draft, actor=actor, source=rollout.previous.source)
    after = {"state": rollout.state, "version": rollout.previous.number}
    admin_log.record(actor, "rollout.roll_back", rollout, before=before, after=after)


def why_not_roll_back(rollout: Rollout) -> str:
    policy = rollout.policy
    if rollout.version_id != (policy.candidate_id or policy.current_version_id):
        return f"Only the latest version can be rolled back, and that is {policy.latest}."
    # Otherwise one admin could walk back, a step at a time, to any policy there has ever been.
    later = policy.rollouts.filter(version__number__gt=rollout.version.number)
    if policy.org.requires_approval and later.exists():
        return "Going back further takes a second admin. Restore that version, and propose it."
    return ""


def _lock(actor: Actor, rollout: Rollout) -> Draft:
    actor.require(Scope.POLICIES_WRITE)
    draft = drafts.lock_draft(rollout.policy, revision=None)
    rollout.refresh_from_db()
    rollout.policy = draft.policy
    return draft


def _enter(rollout: Rollout, state: str, actor: Actor) -> None:
    rollout.state, rollout.changed_at, rollout.changed_by = state, timezone.now(), actor.label
    rollout.save()
    policy = rollout.policy
    policy.current_version = rollout.version if state == State.PROMOTED else rollout.previous
    policy.candidate = rollout.version if rollout.is_open else None
    policy.candidate_percent = rollout.percent if state == State.RUNNING else 0
    policy.save(update_fields=["current_version", "candidate", "candidate_percent"])


def _facts(rollout: Rollout) -> dict[str, object]:
    return {"state": rollout.state, "percent": rollout.percent}
