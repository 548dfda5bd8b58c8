from typing import Any
from uuid import UUID

from django.db import models
from django.utils import timezone

from agent_client.engine.layer import GROUP_LAYER, ORGANISATION_LAYER
from controlplane.orgs.models import User
from controlplane.tenancy import TenantModel

DEFAULT_SLUG = "default"


class Policy(TenantModel):
    class Layer(models.TextChoices):
        BASELINE = ORGANISATION_LAYER, "Baseline"
        GROUP = GROUP_LAYER, "Group"

    layer = models.CharField(max_length=16, choices=Layer, default=Layer.BASELINE)
    slug = models.SlugField(max_length=60)
    name = models.CharField(max_length=100)
    created_at = models.DateTimeField(default=timezone.now)
    # Null only inside the transaction that creates the policy and publishes version 1.
    current_version = models.ForeignKey(
        "PolicyVersion", models.RESTRICT, null=True, related_name="+"
    )
    # The version in an open rollout, and the share of devices that get it. A poll reads these.
    candidate = models.ForeignKey("PolicyVersion", models.RESTRICT, null=True, related_name="+")
    candidate_percent = models.PositiveSmallIntegerField(default=0)

    class Meta:
        verbose_name_plural = "policies"
        constraints = [models.UniqueConstraint(fields=["org", "slug"], name="one_policy_a_slug")]

    def __str__(self) -> str:
        return self.slug

    @property
    def published(self) -> "PolicyVersion":
        assert self.current_version is not None
        return self.current_version

    @property
    def latest(self) -> "PolicyVersion":
        """The version that a change builds on."""
        return self.candidate or self.published

    @property
    def is_baseline(self) -> bool:
        return self.layer == self.Layer.BASELINE

    def lacks(self, source: str) -> bool:
        """Whether publishing `source` would add a version."""
        return source not in (self.latest.source, self.published.source)

    def version_id_for(self, ring: int) -> UUID:
        chosen = self.candidate_id if ring < self.candidate_percent else self.current_version_id
        assert chosen is not None
        return chosen


class Draft(TenantModel):
    """The one working copy of a policy. After a publish it equals the published text."""

    policy = models.OneToOneField(Policy, models.CASCADE, related_name="draft")
    source = models.TextField(blank=True)
    # Rises with every change. A writer names the revision that it started from.
    revision = models.PositiveIntegerField(default=1)
    author = models.CharField(max_length=400)
    updated_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.policy.slug} draft"

    @property
    def unpublished(self) -> bool:
        return self.source != self.policy.latest.source


class PolicyVersion(TenantModel):
    policy = models.ForeignKey(Policy, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    source = models.TextField()
    author = models.CharField(max_length=400)
    note = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["policy", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"{self.policy.slug} v{self.number}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("A published version never changes. Publish another.")
        super().save(*args, **kwargs)


class Staged(TenantModel):
    """How a version is to reach the fleet."""

    percent = models.PositiveSmallIntegerField(default=100)
    # It halts once it has judged `min_calls`, if its deny rate is this many points higher.
    halt_above = models.FloatField(default=5)
    min_calls = models.PositiveIntegerField(default=50)

    class Meta:
        abstract = True


class Rollout(Staged):
    """One version's way to the fleet. One that is published to all starts out promoted."""

    class State(models.TextChoices):
        RUNNING = "running", "running"
        HALTED = "halted", "halted"
        PROMOTED = "promoted", "promoted"
        ROLLED_BACK = "rolled_back", "rolled back"
        SUPERSEDED = "superseded", "superseded"

    policy = models.ForeignKey(Policy, models.CASCADE, related_name="rollouts")
    version = models.OneToOneField(PolicyVersion, models.CASCADE, related_name="rollout")
    previous = models.ForeignKey(PolicyVersion, models.CASCADE, related_name="+")
    state = models.CharField(max_length=16, choices=State)
    started_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(default=timezone.now)
    changed_by = models.CharField(max_length=400)
    halt_reason = models.CharField(max_length=400, blank=True)
    # Its counts when it was last resumed, which no longer count towards a halt.
    forgiven_calls = models.BigIntegerField(default=0)
    forgiven_denials = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["policy"],
                condition=models.Q(state__in=("running", "halted")),
                name="one_open_rollout",
            )
        ]

    def __str__(self) -> str:
        return str(self.version)

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_STATES


OPEN_STATES = (Rollout.State.RUNNING, Rollout.State.HALTED)


class Proposal(Staged):
    """A text that awaits a second admin. It never changes: another proposal replaces it."""

    class State(models.TextChoices):
        PENDING = "pending", "pending"
        APPROVED = "approved", "approved"
        REJECTED = "rejected", "rejected"
        WITHDRAWN = "withdrawn", "withdrawn"

    policy = models.ForeignKey(Policy, models.CASCADE, related_name="proposals")
    base = models.ForeignKey(PolicyVersion, models.CASCADE, related_name="+")
    source = models.TextField(blank=True)
    note = models.CharField(max_length=500, blank=True)
    # The account, since a label differs from token to token.
    proposer = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    author = models.CharField(max_length=400)
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    decided_by = models.CharField(max_length=400, blank=True)
    decided_at = models.DateTimeField(null=True, blank=True)
    comment = models.CharField(max_length=500, blank=True)
    version = models.OneToOneField(
        PolicyVersion, models.CASCADE, null=True, related_name="proposal"
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["policy"], condition=models.Q(state="pending"), name="one_pending_proposal"
            )
        ]

    def __str__(self) -> str:
        return f"{self.policy.slug} proposal"
