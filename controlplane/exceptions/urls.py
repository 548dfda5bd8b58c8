from django.urls import include, path

from controlplane.exceptions import api_views as api
from controlplane.exceptions import device_views

urlpatterns = [
    path("api/v1/exception-requests", api.Requests.as_view()),
    path("api/v1/exception-requests/<uuid:request_id>", api.RequestDetail.as_view()),
    path("api/v1/exception-requests/<uuid:request_id>/approve", api.Approval.as_view()),
    path("api/v1/exception-requests/<uuid:request_id>/decline", api.Refusal.as_view()),
    path("api/v1/exceptions", api.Exceptions.as_view()),
    path("api/v1/exceptions/<uuid:exception_id>/revoke", api.Revocation.as_view()),
    path("", include("audit_ingest.exception_api")),
    path("device/v1/exception-requests", device_views.file),
    path("device/v1/exception-requests/recent", device_views.recent),
]
