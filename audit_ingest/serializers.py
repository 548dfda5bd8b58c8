from operator import attrgetter
from typing import Any

from rest_framework import serializers

from audit_ingest.findings import DEFAULT_PERIOD, PERIODS
from audit_ingest.models import Event


class FindingSerializer(serializers.Serializer[Any]):
    rule_id = serializers.CharField()
    category = serializers.CharField()
    action = serializers.CharField()
    count = serializers.IntegerField()


class EventSerializer(serializers.ModelSerializer[Event]):
    """An audit line's own keys, and what the server knows about its arrival."""

    event_id = serializers.UUIDField(source="pk", help_text="The server's id for the event.")
    id = serializers.CharField(source="local_id", help_text="The device's id for the call.")
    device_id = serializers.UUIDField()
    device_name = serializers.CharField(source="device.name")
    args_keys = serializers.ListField(child=serializers.CharField())
    coverage = serializers.ListField(child=serializers.CharField())
    exceptions = serializers.ListField(child=serializers.CharField())
    dlp_findings = FindingSerializer(many=True)

    class Meta:
        model = Event
        fields = [
            *("event_id", "ts", "decision", "tool", "method", "subject", "policy_id", "reason"),
            *("device_id", "device_name", "user", "agent", "cwd", "conversation", "call_id"),
            *("kind", "status", "monitored", "escalated_from", "host_tool", "layer", "args_keys"),
            *("mode", "bundle_version", "bundle_digest", "dlp_scanned", "dlp_findings"),
            *("coverage", "tamper_detected", "audit_chain_broken"),
            *("id", "stream", "seq", "prev", "hash", "flag", "claimed_ts", "received_at"),
            *("evidence", "settles", "exceptions"),
        ]


_SOURCES = {"event_id": "id", "id": "local_id", "device_name": "device.name"}
_values_of = attrgetter(*(_SOURCES.get(name, name) for name in EventSerializer.Meta.fields))


def event_data(event: Event) -> dict[str, Any]:
    """What `EventSerializer` gives, at a fraction of its cost."""
    data = dict(zip(EventSerializer.Meta.fields, _values_of(event), strict=True))
    for name in "event_id", "device_id":
        data[name] = str(data[name])
    for name in "ts", "received_at":
        data[name] = data[name].isoformat().replace("+00:00", "Z")
    return data


class EventDetailSerializer(EventSerializer):
    line = serializers.CharField(source="line_text", help_text="The line as it was received.")

    class Meta(EventSerializer.Meta):
        fields = [*EventSerializer.Meta.fields, "line"]


class FindingsQuery(serializers.Serializer[Any]):
    last = serializers.ChoiceField(list(PERIODS), default=DEFAULT_PERIOD)


class DetectorFindingsSerializer(serializers.Serializer[Any]):
    detector = serializers.CharField()
    category = serializers.CharField()
    events = serializers.IntegerField()
    matches = serializers.IntegerField()
    events_by_action = serializers.DictField(child=serializers.IntegerField())
    series = serializers.ListField(
        child=serializers.IntegerField(), help_text="The events in each interval of `starts`."
    )


class FindingsReportSerializer(serializers.Serializer[Any]):
    unit = serializers.CharField(help_text="`hour` or `day`.")
    starts = serializers.ListField(child=serializers.DateTimeField())
    detectors = DetectorFindingsSerializer(many=True)
