"""Starting a replay, and reading one."""

import hashlib
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from audit_ingest.replay import job
from audit_ingest.replay.models import OPEN_STATES, Replay
from controlplane.errors import Conflict
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.draft_edits import read_source
from controlplane.policies.drafts import clean_source
from controlplane.policies.models import Policy

DEFAULT_DAYS, MOST_DAYS = 7, 90
MOST_OPEN = 3
KEPT = timedelta(days=7)


def start_replay(
    *, actor: Actor, policy: Policy, source: str | None = None, days: int = DEFAULT_DAYS
) -> Replay:
    """By default, of the draft. Returns an equal one that is under way. Raises `PolicyError`."""
    _require_access(actor)
    if not 1 <= days <= MOST_DAYS:
        raise ValidationError(f"Choose from 1 to {MOST_DAYS} days.")
    source = policy.draft.source if source is None else clean_source(source)
    read_source(source)
    _take_up_waiting()
    with transaction.atomic():
        actor.org.lock()
        drop_old()
        replay = _of_text(policy, source).filter(state__in=OPEN_STATES, days=days).first()
        replay = replay or _create(actor, policy, source, days)
        job.nudge(replay.id)
    return replay


def get_replay(*, actor: Actor, replay_id: UUID) -> Replay:
    _require_access(actor)
    replay = Replay.objects.select_related("policy").defer("source").get(id=replay_id)
    if replay.is_open:
        _take_up_waiting()
    return replay


def latest_replay(*, actor: Actor, policy: Policy, source: str) -> Replay | None:
    """Of this text, since the policy's last version."""
    _require_access(actor)
    return _of_text(policy, source).order_by("-created_at").first()


def digest_of(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()


def drop_old() -> None:
    """A result quotes events, so it must not outlive them by long."""
    Replay.objects.filter(created_at__lt=timezone.now() - KEPT).delete()


def _create(actor: Actor, policy: Policy, source: str, days: int) -> Replay:
    if Replay.objects.filter(state__in=OPEN_STATES).count() >= MOST_OPEN:
        raise Conflict(f"{MOST_OPEN} replays are under way. Try again when one has ended.")
    replay = Replay.objects.create(
        policy=policy,
        source=source,
        digest=digest_of(source),
        base_version=policy.latest.number,
        days=days,
        started_by=actor.label,
    )
    admin_log.record(actor, "replay.start", replay, after={"days": days, "sha256": replay.digest})
    return replay


def _of_text(policy: Policy, source: str) -> QuerySet[Replay]:
    own = policy.replays.defer("source")
    return own.filter(digest=digest_of(source), base_version=policy.latest.number)


def _take_up_waiting() -> None:
    """Without Redis there is no beat, so those that a restart left behind are found here."""
    if not settings.REDIS_URL:
        for replay_id in job.waiting().values_list("id", flat=True):
            job.nudge(replay_id)


def _require_access(actor: Actor) -> None:
    actor.require(Scope.POLICIES_READ)
    actor.require(Scope.AUDIT_READ)
