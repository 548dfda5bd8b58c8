from django.db import models
from django.utils import timezone

from agent_client.trust.dsse import key_id
from controlplane.tenancy import TenantModel


class SigningKey(TenantModel):
    class Purpose(models.TextChoices):
        ROOT = "root"
        ONLINE = "online"
        RECOVERY = "recovery"

    purpose = models.CharField(max_length=10, choices=Purpose)
    public_key = models.CharField(max_length=64)
    # Emptied when the key is retired.
    sealed_private_key = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    retired_at = models.DateTimeField(null=True, blank=True)
    # A revoked key is also retired.
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["org", "purpose"],
                condition=models.Q(retired_at=None),
                name="one_active_key",
            )
        ]

    def __str__(self) -> str:
        return f"{self.purpose} key {self.fingerprint}"

    @property
    def fingerprint(self) -> str:
        """The `keyid` of its signatures."""
        return key_id(self.public_key)

    @property
    def status(self) -> str:
        if self.revoked_at:
            return "revoked"
        return "retired" if self.retired_at else "active"


class Root(TenantModel):
    class Cause(models.TextChoices):
        CREATED = "created", "Organisation created"
        ONLINE_ROTATED = "online_rotated", "Online key rotated"
        ROOT_ROTATED = "root_rotated", "Root key rotated"
        ONLINE_REVOKED = "online_revoked", "Online key revoked"
        ALL_REVOKED = "all_revoked", "Every key revoked"
        RECOVERED = "recovered", "Caught up after a restore"

    version = models.PositiveIntegerField()
    envelope = models.TextField()
    cause = models.CharField(max_length=16, choices=Cause, default=Cause.CREATED)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["org", "version"], name="one_root")]

    def __str__(self) -> str:
        return f"root v{self.version}"
