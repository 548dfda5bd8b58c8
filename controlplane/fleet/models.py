from django.db import models
from django.utils import timezone

from controlplane.credentials import Credential
from controlplane.fleet.agents import NOT_GATING, title_of
from controlplane.orgs.models import Organisation
from controlplane.policies.models import Policy
from controlplane.tenancy import TenantModel

REASON_CHARS = 1000


class Group(TenantModel):
    """Devices that enforce one more policy over their baseline. It goes by that policy's name."""

    policy = models.OneToOneField(Policy, models.RESTRICT, related_name="group")
    created_at = models.DateTimeField(default=timezone.now)
    quarantined_at = models.DateTimeField(null=True, blank=True)
    quarantine_reason = models.CharField(max_length=200, blank=True)
    # When it rises, the group's devices are assigned anew.
    revision = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.slug

    @property
    def slug(self) -> str:
        return self.policy.slug

    @property
    def name(self) -> str:
        return self.policy.name


class EnrollmentKey(Credential):
    name = models.CharField(max_length=100)
    hint = models.CharField(max_length=24)
    policy = models.ForeignKey(Policy, models.RESTRICT, related_name="enrollment_keys")
    group = models.ForeignKey(Group, models.SET_NULL, null=True, related_name="enrollment_keys")
    created_by = models.CharField(max_length=400)
    max_uses = models.PositiveIntegerField(null=True, blank=True)
    uses = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(max_uses=None) | models.Q(uses__lte=models.F("max_uses")),
                name="key_within_quota",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def status(self) -> str:
        status = super().status
        spent = self.max_uses is not None and self.uses >= self.max_uses
        return "exhausted" if status == "active" and spent else status


class Device(TenantModel):
    secret_hash = models.CharField(max_length=64, unique=True, editable=False)
    policy = models.ForeignKey(Policy, models.RESTRICT, related_name="devices")
    group = models.ForeignKey(Group, models.SET_NULL, null=True, related_name="devices")
    # From 0 to 99. A rollout to N percent reaches the rings below N.
    ring = models.PositiveSmallIntegerField(default=0)
    # When it rises, the device is assigned anew.
    revision = models.PositiveIntegerField(default=0)
    # Null, with `recovered_at` set, if it enrolled after the backup that was restored.
    enrollment_key = models.ForeignKey(
        EnrollmentKey, models.RESTRICT, null=True, related_name="devices"
    )
    recovered_at = models.DateTimeField(null=True, blank=True)
    enrolled_at = models.DateTimeField(default=timezone.now)
    last_seen_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True, blank=True)

    quarantined_at = models.DateTimeField(null=True, blank=True)
    quarantine_reason = models.CharField(max_length=200, blank=True)
    # The device's own ids for the quarantine that it is in, and the last that an admin cleared.
    quarantine = models.CharField(max_length=128, blank=True)
    released = models.CharField(max_length=128, blank=True)

    # The rest is what the device says of itself: labels, never identity.
    name = models.CharField(max_length=255, blank=True)
    user = models.CharField(max_length=255, blank=True)
    os = models.CharField(max_length=255, blank=True)
    client_version = models.CharField(max_length=64, blank=True)
    agents = models.JSONField(default=list)
    sequence = models.BigIntegerField(default=0)
    bundle_digest = models.CharField(max_length=64, blank=True)
    queue_depth = models.BigIntegerField(default=0)
    events_shed = models.BigIntegerField(default=0)
    events_lost = models.BigIntegerField(default=0)
    tamper = models.CharField(max_length=1000, blank=True)
    sync_error = models.CharField(max_length=1000, blank=True)
    # The last pause that it reported, which may have run out since.
    paused_since = models.DateTimeField(null=True, blank=True)
    paused_until = models.DateTimeField(null=True, blank=True)
    pause_reason = models.CharField(max_length=REASON_CHARS, blank=True)

    class Meta:
        indexes = [models.Index(fields=["org", "name"], name="device_by_name")]

    def __str__(self) -> str:
        return self.name or str(self.id)

    @property
    def status(self) -> str:
        if self.revoked_at:
            return "revoked"
        return "quarantined" if self.quarantined_with else "active"

    @property
    def quarantined_with(self) -> "Device | Group | Organisation | None":
        """Whose quarantine holds it: its own, or else its group's, or else the whole fleet's."""
        holders: tuple[Device | Group | Organisation | None, ...] = (self, self.group, self.org)
        return next((each for each in holders if each and each.quarantined_at), None)


def ring_of(enrolled_before: int) -> int:
    """Steps near the golden ratio fill the rings evenly, so a share is right in a small fleet."""
    return enrolled_before * 61 % 100


class GateState(models.TextChoices):
    ABSENT = "absent", "absent"
    UNGATED = "ungated", "ungated"
    REGISTERED = "registered", "registered"
    ENFORCING = "seen_enforcing", "seen enforcing"
    PROVEN = "proven", "proven"
    BROKEN = "broken", "broken"


GAPS = (GateState.UNGATED, GateState.BROKEN)


class Gate(TenantModel):
    """One agent on one device."""

    device = models.ForeignKey(Device, models.CASCADE, related_name="gates", db_index=False)
    host = models.CharField(max_length=64)

    # What `assessment.assess` makes of the rest. Stored, so that a query can find the gaps.
    state = models.CharField(max_length=16, choices=GateState, default=GateState.ABSENT)
    reason = models.TextField(blank=True)
    # The time of the evidence, or else when the state was first reported.
    at = models.DateTimeField(default=timezone.now)
    event_id = models.UUIDField(null=True, blank=True)

    # From heartbeats.
    reported = models.CharField(max_length=16, choices=GateState, default=GateState.ABSENT)
    reported_reason = models.CharField(max_length=REASON_CHARS, blank=True)
    scope = models.CharField(max_length=16, blank=True)
    proof = models.JSONField(null=True, blank=True)
    # The proof's own time, or its arrival if that is earlier.
    proof_at = models.DateTimeField(null=True, blank=True)
    # Events before this say nothing about the present registration.
    counts_from = models.DateTimeField()

    # From events: the latest call, result, blocked call, and denied call that ran.
    called_at = models.DateTimeField(null=True, blank=True)
    result_at = models.DateTimeField(null=True, blank=True)
    denied_at = models.DateTimeField(null=True, blank=True)
    denied_event = models.UUIDField(null=True, blank=True)
    ignored_at = models.DateTimeField(null=True, blank=True)
    ignored_event = models.UUIDField(null=True, blank=True)

    class Meta:
        ordering = ["host"]
        constraints = [models.UniqueConstraint(fields=["device", "host"], name="one_gate")]

    def __str__(self) -> str:
        return title_of(self.host)

    @property
    def can_gate(self) -> bool:
        return self.host not in NOT_GATING

    @property
    def is_gap(self) -> bool:
        return self.state in GAPS


class Change(TenantModel):
    """A line of a device's history."""

    class Kind(models.TextChoices):
        GATE = "gate"
        PROOF = "proof"
        PAUSE = "pause"

    device = models.ForeignKey(Device, models.CASCADE, related_name="+", db_index=False)
    # When the server learnt of it.
    at = models.DateTimeField(default=timezone.now)
    kind = models.CharField(max_length=8, choices=Kind)
    host = models.CharField(max_length=64, blank=True)
    # A gate's states. A proof has `passed` or `failed`; a pause `paused`, `resumed` or `expired`.
    before = models.CharField(max_length=16, blank=True)
    after = models.CharField(max_length=16)
    reason = models.TextField(blank=True)
    until = models.DateTimeField(null=True, blank=True)
    event_id = models.UUIDField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["device", "at"], name="change_by_time")]

    def __str__(self) -> str:
        return f"{self.host or self.kind}: {self.after}"
