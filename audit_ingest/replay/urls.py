from django.urls import path

from audit_ingest.replay import api_views as api

urlpatterns = [
    path("api/v1/policies/<slug:slug>/replays", api.Replays.as_view()),
    path("api/v1/replays/<uuid:replay_id>", api.ReplayDetail.as_view()),
]
