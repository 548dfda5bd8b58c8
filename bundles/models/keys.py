from django.db import models
from django.utils import timezone

from controlplane.tenancy import TenantModel


class SigningKey(TenantModel):
    class Purpose(models.TextChoices):
        ROOT = "root"
        ONLINE = "online"

    purpose = models.CharField(max_length=10, choices=Purpose)
    public_key = models.CharField(max_length=64)
    sealed_private_key = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.purpose} key {self.public_key}"


class Root(TenantModel):
    version = models.PositiveIntegerField()
    envelope = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["org", "version"], name="one_root")]

    def __str__(self) -> str:
        return f"root v{self.version}"
