from django.urls import path

from bundles import api_views as api
from bundles import device_views

urlpatterns = [
    path("api/v1/policies", api.Policies.as_view()),
    path("api/v1/policies/<slug:slug>/publish", api.Publish.as_view()),
    path("api/v1/devices", api.Devices.as_view()),
    path("api/v1/devices/<uuid:device_id>", api.DeviceDetail.as_view()),
    path("api/v1/devices/<uuid:device_id>/revoke", api.DeviceRevocation.as_view()),
    path("api/v1/devices/<uuid:device_id>/release", api.DeviceRelease.as_view()),
    path("device/v1/enroll", device_views.enroll),
    path("device/v1/heartbeat", device_views.heartbeat),
    path("device/v1/root", device_views.root),
    path("device/v1/assignment", device_views.assignment),
    path("device/v1/bundles/<slug:digest>", device_views.bundle),
]
