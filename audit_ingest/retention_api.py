from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from audit_ingest.retention import MOST_DAYS, set_retention
from controlplane.api.views import AdminView
from controlplane.orgs.access import Scope


class RetentionSerializer(serializers.Serializer[Any]):
    days = serializers.IntegerField(
        min_value=1, max_value=MOST_DAYS, allow_null=True, help_text="Null is for ever."
    )


class Retention(AdminView):
    reads, writes = Scope.AUDIT_READ, Scope.MEMBERS_WRITE

    @extend_schema(responses=RetentionSerializer)
    def get(self, request: Request) -> Response:
        """How long audit events are kept."""
        return Response({"days": self.actor.org.retention_days})

    @extend_schema(request=RetentionSerializer, responses=RetentionSerializer)
    def put(self, request: Request) -> Response:
        """For owners. Older events are deleted within minutes, for good."""
        set_retention(actor=self.actor, **self.body(RetentionSerializer))
        return self.get(request)
