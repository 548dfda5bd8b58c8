from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

from agent_client.allowances.once import CODE_CHARS
from controlplane.fleet.models import Device, Group
from controlplane.policies.models import Policy
from controlplane.tenancy import TenantModel

TEXT_CHARS = 1000
LAPSE_AFTER = timedelta(days=7)
STATES = ("pending", "approved", "declined", "lapsed")
STATUSES = ("active", "used", "expired", "revoked")


class Reach(models.TextChoices):
    ONCE = "once", "This call, once"
    DEVICE = "device", "This rule, on this device"
    GROUP = "group", "This rule, for the whole group"


class ExceptionRequest(TenantModel):
    device = models.ForeignKey(Device, models.CASCADE, related_name="+", db_index=False)
    created_at = models.DateTimeField(default=timezone.now)
    reason = models.CharField(max_length=TEXT_CHARS)
    # The member who filed it from an event, by address. Empty if the device did.
    filed_by = models.CharField(max_length=400, blank=True)
    # The scope that they chose. A device leaves it to the approver.
    asked_scope = models.CharField(max_length=8, blank=True)
    # Who the device says is asking: its OS user, and digests of their git addresses.
    user = models.CharField(max_length=255, blank=True)
    addresses = models.JSONField(default=list)

    # What an approval would lift. `policy` is the one that the layer stood for at the time.
    policy = models.ForeignKey(Policy, models.SET_NULL, null=True, related_name="+")
    layer = models.CharField(max_length=16)
    rule = models.CharField(max_length=255)
    rule_definition = models.CharField(max_length=32, blank=True)
    # Empty for the event of a client that cannot name a call.
    fingerprint = models.CharField(max_length=32, blank=True)

    # The denial, copied so that it outlives its event. `event` is that event's `local_id`.
    event = models.CharField(max_length=128, blank=True)
    denied_at = models.DateTimeField()
    rule_reason = models.CharField(max_length=4000, blank=True)
    action = models.CharField(max_length=511, blank=True)
    subject = models.CharField(max_length=2000, blank=True)
    agent = models.CharField(max_length=64, blank=True)
    cwd = models.CharField(max_length=4096, blank=True)
    detectors = models.JSONField(default=list)

    # `approved`, `declined`, or empty.
    decision = models.CharField(max_length=16, blank=True)
    decided_by = models.CharField(max_length=400, blank=True)
    decided_at = models.DateTimeField(null=True, blank=True)
    note = models.CharField(max_length=TEXT_CHARS, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["org", "decision", "created_at"], name="request_by_decision"),
            models.Index(fields=["device", "created_at"], name="request_by_device"),
        ]

    def __str__(self) -> str:
        return f"{self.rule} on {self.device}"[:400]

    @property
    def code(self) -> str:
        return self.fingerprint[:CODE_CHARS]

    @property
    def state(self) -> str:
        is_fresh = timezone.now() - self.created_at < LAPSE_AFTER
        return self.decision or ("pending" if is_fresh else "lapsed")

    @property
    def exception(self) -> "Grant | None":
        return getattr(self, "grant", None)


def in_state(state: str) -> models.Q:
    is_fresh = models.Q(created_at__gt=timezone.now() - LAPSE_AFTER)
    undecided = {"pending": is_fresh, "lapsed": ~is_fresh}
    if state in undecided:
        return models.Q(decision="") & undecided[state]
    return models.Q(decision=state)


class Grant(TenantModel):
    """An approved request: an exception."""

    request = models.OneToOneField(ExceptionRequest, models.CASCADE, related_name="grant")
    scope = models.CharField(max_length=8, choices=Reach)
    # One of the two, by `scope`. A grant whose group is gone counts as expired.
    device = models.ForeignKey(Device, models.CASCADE, null=True, related_name="+")
    group = models.ForeignKey(Group, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True, blank=True)
    revoked_by = models.CharField(max_length=400, blank=True)
    uses = models.BigIntegerField(default=0)
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(scope="group", device=None)
                | (~models.Q(scope="group") & models.Q(group=None, device__isnull=False)),
                name="grant_has_one_holder",
            )
        ]

    def __str__(self) -> str:
        return f"{self.request.rule} for {self.group or self.device or 'a deleted group'}"[:400]

    @property
    def status(self) -> str:
        if self.scope == Reach.ONCE and self.uses:
            return "used"
        if self.revoked_at:
            return "revoked"
        is_held = self.device_id or self.group_id
        return "active" if is_held and timezone.now() < self.expires_at else "expired"


def active_at(now: datetime) -> models.Q:
    is_over = models.Q(scope=Reach.ONCE, uses__gt=0) | models.Q(device=None, group=None)
    return models.Q(revoked_at=None, expires_at__gt=now) & ~is_over
