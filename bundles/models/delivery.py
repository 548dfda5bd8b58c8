from django.db import models

from controlplane.fleet.models import Device
from controlplane.policies.models import PolicyVersion
from controlplane.tenancy import TenantModel


class Bundle(TenantModel):
    """One policy version or, for a device in a group, a baseline's and the group's together."""

    version = models.ForeignKey(
        PolicyVersion, models.CASCADE, related_name="bundles", related_query_name="bundle"
    )
    group_version = models.ForeignKey(PolicyVersion, models.CASCADE, null=True, related_name="+")
    # Both are of the payload, so they survive signing it again.
    digest = models.CharField(max_length=64)
    size = models.PositiveIntegerField()
    envelope = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["org", "digest"], name="one_bundle")]

    def __str__(self) -> str:
        return self.digest


class Assignment(TenantModel):
    """The last assignment signed for a device."""

    device = models.OneToOneField(Device, models.CASCADE, related_name="assignment")
    bundle = models.ForeignKey(Bundle, models.CASCADE, null=True, related_name="+")
    # All that it was signed from. While that holds, so does the envelope.
    facts = models.TextField(blank=True)
    sequence = models.BigIntegerField()
    issued_at = models.DateTimeField()
    envelope = models.TextField()
    # The last bundle that the device took, and one that this version of its client cannot read.
    last_good = models.ForeignKey(Bundle, models.SET_NULL, null=True, related_name="+")
    refused = models.ForeignKey(Bundle, models.SET_NULL, null=True, related_name="+")
    refused_by = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return f"assignment {self.sequence}"
