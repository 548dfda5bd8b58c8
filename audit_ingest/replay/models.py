from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

from controlplane.policies.models import Policy
from controlplane.tenancy import TenantModel


class Replay(TenantModel):
    """One run of a policy's text over past calls."""

    class State(models.TextChoices):
        QUEUED = "queued", "queued"
        RUNNING = "running", "running"
        DONE = "done", "done"
        FAILED = "failed", "failed"

    policy = models.ForeignKey(Policy, models.CASCADE, related_name="replays")
    # Emptied when it ends. The digest then finds the replays of a text.
    source = models.TextField(blank=True)
    digest = models.CharField(max_length=64)
    base_version = models.PositiveIntegerField()
    days = models.PositiveSmallIntegerField()
    started_by = models.CharField(max_length=400)
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    # Rises when a worker takes the job. Only the latest taker's writes count.
    attempt = models.PositiveSmallIntegerField(default=0)
    alive_at = models.DateTimeField(default=timezone.now)
    progress = models.PositiveSmallIntegerField(default=0)
    finished_at = models.DateTimeField(null=True, blank=True)
    error = models.CharField(max_length=400, blank=True)
    result = models.JSONField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.policy.slug} replay"

    @property
    def since(self) -> datetime:
        return self.created_at - timedelta(days=self.days)

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_STATES


OPEN_STATES = (Replay.State.QUEUED, Replay.State.RUNNING)
