from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from controlplane.exceptions.clients import is_too_old
from controlplane.exceptions.models import (
    STATES,
    STATUSES,
    TEXT_CHARS,
    ExceptionRequest,
    Grant,
    Reach,
)


@extend_schema_field({"type": "string", "enum": Reach.values})
class _ScopeField(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(Reach.values, **options)


class ExceptionSerializer(serializers.ModelSerializer[Grant]):
    scope = _ScopeField()
    status = serializers.CharField(help_text=f"One of {', '.join(STATUSES)}.")
    request_id = serializers.UUIDField()
    device_id = serializers.UUIDField(allow_null=True)
    group = serializers.CharField(source="group.slug", allow_null=True)
    policy = serializers.CharField(source="request.policy.slug", allow_null=True)
    layer = serializers.CharField(source="request.layer")
    rule = serializers.CharField(source="request.rule")
    approved_by = serializers.CharField(source="request.decided_by")

    class Meta:
        model = Grant
        fields = [
            *("id", "request_id", "scope", "status", "device_id", "group", "policy", "layer"),
            *("rule", "approved_by", "created_at", "expires_at", "revoked_by", "revoked_at"),
            *("uses", "last_used_at"),
        ]


class ExceptionOutcomeSerializer(serializers.ModelSerializer[ExceptionRequest]):
    """Without the call, which a token that only writes policy may not read."""

    code = serializers.CharField()
    state = serializers.CharField(help_text=f"One of {', '.join(STATES)}.")
    exception = ExceptionSerializer(allow_null=True)
    client_too_old = serializers.SerializerMethodField(
        help_text="The device's client ignores exceptions, and goes on denying."
    )

    class Meta:
        model = ExceptionRequest
        fields = [
            *("id", "code", "state", "decided_by", "decided_at", "note", "exception"),
            "client_too_old",
        ]

    def get_client_too_old(self, request: ExceptionRequest) -> bool:
        return is_too_old(request.device.client_version)


class ExceptionRequestSerializer(ExceptionOutcomeSerializer):
    device_id = serializers.UUIDField()
    device_name = serializers.CharField(source="device.name")
    policy = serializers.CharField(source="policy.slug", allow_null=True)
    detectors = serializers.ListField(child=serializers.CharField())

    class Meta(ExceptionOutcomeSerializer.Meta):
        fields = [
            *ExceptionOutcomeSerializer.Meta.fields,
            *("created_at", "reason", "filed_by", "user", "device_id", "device_name", "policy"),
            *("layer", "rule", "rule_reason", "denied_at", "action", "subject", "agent", "cwd"),
            *("detectors", "asked_scope"),
        ]


class ExceptionRequestQuery(serializers.Serializer[Any]):
    state = serializers.ChoiceField(STATES, default=None)


class ExceptionQuery(serializers.Serializer[Any]):
    active = serializers.BooleanField(allow_null=True, default=None)


class ExceptionNoteSerializer(serializers.Serializer[Any]):
    note = serializers.CharField(
        max_length=TEXT_CHARS, required=False, allow_blank=True, help_text="The user sees it."
    )


class _Terms(serializers.Serializer[Any]):
    scope = _ScopeField(default="once")
    expires_at = serializers.DateTimeField(
        required=False, help_text="In 24 hours by default, and in 90 days at most."
    )


class ExceptionApprovalSerializer(_Terms, ExceptionNoteSerializer):
    pass


class EventExceptionSerializer(_Terms):
    reason = serializers.CharField(max_length=TEXT_CHARS)
    ask_another = serializers.BooleanField(
        default=False, help_text="File a request for another admin, even if you could grant it."
    )
