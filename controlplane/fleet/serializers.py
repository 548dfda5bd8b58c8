from typing import Any

from rest_framework import serializers

from controlplane.fleet.enrollment import MAX_USES
from controlplane.fleet.models import Change, Device, EnrollmentKey, Gate, Group
from controlplane.fleet.standing import ACTIVITIES
from controlplane.policies.models import Policy


class PolicySlugField(serializers.SlugField):
    """Takes a slug, and gives this organisation's baseline policy."""

    def run_validation(self, data: Any = serializers.empty) -> Any:
        slug = super().run_validation(data)
        if not (policy := Policy.objects.filter(slug=slug).first()):
            raise serializers.ValidationError(f"There is no policy called {slug}.")
        if not policy.is_baseline:
            raise serializers.ValidationError(f"{slug} is a group's policy. Give it as `group`.")
        return policy


class GroupSlugField(serializers.SlugField):
    def run_validation(self, data: Any = serializers.empty) -> Any:
        slug = super().run_validation(data)
        group = Group.objects.filter(policy__slug=slug).first()
        if slug is not None and group is None:
            raise serializers.ValidationError(f"There is no group called {slug}.")
        return group


class ProofSerializer(serializers.Serializer[Any]):
    passed = serializers.BooleanField()
    at = serializers.DateTimeField()
    version = serializers.CharField(help_text="The agent's version.")
    detail = serializers.CharField()


class GateSerializer(serializers.ModelSerializer[Gate]):
    proof = ProofSerializer(allow_null=True)
    last_call_at = serializers.DateTimeField(source="called_at", allow_null=True)

    class Meta:
        model = Gate
        fields = [
            *("host", "state", "reason", "at", "event_id"),
            *("can_gate", "scope", "proof", "last_call_at"),
        ]


class PauseSerializer(serializers.Serializer[Device]):
    since = serializers.DateTimeField(source="paused_since")
    until = serializers.DateTimeField(source="paused_until")
    reason = serializers.CharField(source="pause_reason")

    def get_attribute(self, instance: Any) -> Any:
        return instance if instance.is_paused else None


class ChangeSerializer(serializers.ModelSerializer[Change]):
    class Meta:
        model = Change
        fields = ["at", "kind", "host", "before", "after", "reason", "until", "event_id"]


class DeviceQuery(serializers.Serializer[Any]):
    has_gap = serializers.BooleanField(
        allow_null=True, default=None, help_text="An agent is ungated or broken, or it is paused."
    )
    activity = serializers.ChoiceField(ACTIVITIES, default=None)
    group = serializers.SlugField(source="group__policy__slug", default=None)


class EnrollmentKeySerializer(serializers.ModelSerializer[EnrollmentKey]):
    policy = serializers.CharField(source="policy.slug")
    group = serializers.CharField(source="group.slug", allow_null=True)

    class Meta:
        model = EnrollmentKey
        fields = [
            *("id", "name", "hint", "policy", "group", "status", "uses", "max_uses"),
            *("created_by", "created_at", "expires_at"),
        ]


class NewEnrollmentKeySerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100)
    policy = PolicySlugField(required=False)
    group = GroupSlugField(required=False, allow_null=True)
    expires_at = serializers.DateTimeField(required=False, allow_null=True)
    max_uses = serializers.IntegerField(
        required=False, allow_null=True, min_value=1, max_value=MAX_USES
    )


class IssuedEnrollmentKeySerializer(EnrollmentKeySerializer):
    key = serializers.CharField(read_only=True, help_text="Shown only now.")

    class Meta(EnrollmentKeySerializer.Meta):
        fields = [*EnrollmentKeySerializer.Meta.fields, "key"]
