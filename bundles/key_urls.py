from django.urls import path

from bundles import device_views
from bundles import key_api as api

urlpatterns = [
    path("api/v1/signing-keys", api.SigningKeys.as_view()),
    path("api/v1/signing-keys/rotate", api.Rotation.as_view()),
    path("api/v1/signing-keys/<uuid:signing_key_id>/revoke", api.Revocation.as_view()),
    path("api/v1/roots", api.Roots.as_view()),
    path("device/v1/recovery", device_views.recovery),
]
