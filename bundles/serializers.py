from typing import Any

from rest_framework import serializers

from controlplane.fleet.models import Device
from controlplane.fleet.serializers import (
    GateSerializer,
    GroupSlugField,
    PauseSerializer,
    PolicySlugField,
)
from controlplane.fleet.standing import ACTIVITIES


class DeviceSerializer(serializers.ModelSerializer[Device]):
    """For the rows of `list_devices`."""

    policy = serializers.CharField(source="policy.slug")
    group = serializers.CharField(source="group.slug", allow_null=True)
    agents = serializers.ListField(child=serializers.CharField())
    wanted_version = serializers.IntegerField()
    wanted_group_version = serializers.IntegerField(allow_null=True)
    wanted_digest = serializers.CharField()
    active_policy = serializers.CharField(allow_null=True)
    active_version = serializers.IntegerField(allow_null=True)
    active_group = serializers.CharField(allow_null=True)
    active_group_version = serializers.IntegerField(allow_null=True)
    client_too_old = serializers.BooleanField()
    active_digest = serializers.CharField(source="bundle_digest")
    up_to_date = serializers.BooleanField()
    activity = serializers.ChoiceField(ACTIVITIES)
    has_gap = serializers.BooleanField()
    gates = GateSerializer(source="present_gates", many=True)
    pause = PauseSerializer(allow_null=True)

    class Meta:
        model = Device
        fields = [
            *("id", "name", "user", "os", "client_version", "agents", "status"),
            *("enrolled_at", "last_seen_at", "policy", "wanted_version", "wanted_digest"),
            *("active_policy", "active_version", "active_digest", "up_to_date"),
            *("queue_depth", "events_shed", "events_lost", "tamper", "sync_error"),
            *("activity", "has_gap", "gates", "pause", "client_too_old", "ring", "recovered_at"),
            *("group", "wanted_group_version", "active_group", "active_group_version"),
        ]


class DeviceMoveSerializer(serializers.Serializer[Any]):
    policy = PolicySlugField(required=False)
    group = GroupSlugField(required=False, allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs:
            raise serializers.ValidationError({"policy": ["Give a `policy`, a `group` or both."]})
        return attrs
