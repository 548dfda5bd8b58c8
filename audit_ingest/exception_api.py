from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from audit_ingest import store
from audit_ingest.exception_events import except_event
from controlplane.api.views import AdminView
from controlplane.exceptions.serializers import EventExceptionSerializer, ExceptionOutcomeSerializer
from controlplane.orgs.access import Scope


class EventException(AdminView):
    writes = Scope.POLICIES_WRITE

    @extend_schema(
        request=EventExceptionSerializer,
        responses={201: ExceptionOutcomeSerializer, 202: ExceptionOutcomeSerializer},
    )
    def post(self, request: Request, event_id: UUID) -> Response:
        """201 if it is granted. 202 if it is your own, and waits for another admin."""
        event = store.get(event_id)
        filed = except_event(actor=self.actor, event=event, **self.body(EventExceptionSerializer))
        status = 202 if filed.state == "pending" else 201
        return Response(ExceptionOutcomeSerializer(filed).data, status=status)


urlpatterns = [path("api/v1/audit/events/<uuid:event_id>/exception", EventException.as_view())]
