from django.urls import include, path

from controlplane.policies import api_views as api
from controlplane.policies import authoring_api as authoring

draft = [
    path("rules", authoring.Rules.as_view()),
    path("rules/remove", authoring.RuleRemoval.as_view()),
    path("monitor", authoring.Monitor.as_view()),
    path("packs", authoring.Packs.as_view()),
    path("packs/<str:pack_id>", authoring.PackDetail.as_view()),
    path("custom-packs", authoring.CustomPacks.as_view()),
    path("custom-packs/remove", authoring.CustomPackRemoval.as_view()),
    path("detectors", authoring.Detectors.as_view()),
    path("dlp-rules", authoring.DlpRules.as_view()),
    path("dlp-rules/remove", authoring.DlpRuleRemoval.as_view()),
    path("tests", authoring.Tests.as_view()),
    path("try", authoring.Try.as_view()),
    path("preview", authoring.Preview.as_view()),
]

urlpatterns = [
    path("api/v1/packs/validate", authoring.PackCheck.as_view()),
    path("api/v1/policies/validate", api.Validate.as_view()),
    path("api/v1/policies/<slug:slug>", api.PolicyDetail.as_view()),
    path("api/v1/policies/<slug:slug>/draft", api.PolicyDraft.as_view()),
    path("api/v1/policies/<slug:slug>/draft/", include(draft)),
    path("api/v1/policies/<slug:slug>/diff", api.Diff.as_view()),
    path("api/v1/policies/<slug:slug>/versions", api.Versions.as_view()),
    path("api/v1/policies/<slug:slug>/versions/<int:number>", api.Version.as_view()),
    path("api/v1/policies/<slug:slug>/versions/<int:number>/restore", api.Restore.as_view()),
]
