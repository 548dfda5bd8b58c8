from django.urls import path

from controlplane.fleet import api_views as api

urlpatterns = [
    path("api/v1/devices/<uuid:device_id>/history", api.DeviceHistory.as_view()),
    path("api/v1/enrollment-keys", api.EnrollmentKeys.as_view()),
    path("api/v1/enrollment-keys/<uuid:key_id>/revoke", api.EnrollmentKeyRevocation.as_view()),
]
