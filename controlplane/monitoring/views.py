import hmac

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from controlplane.credentials import bearer
from controlplane.monitoring import services
from controlplane.monitoring.metrics import render
from controlplane.outages import RETRY_AFTER


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """Says that the process answers. It asks nothing of the database."""
    return JsonResponse({"status": "ok"})


@login_not_required
@require_safe
def readyz(request: HttpRequest) -> JsonResponse:
    """Redis is only reported, since bundles are served and events accepted without it."""
    states = {"database": services.database_state(), "redis": services.redis_state()}
    if states["database"] == "ok":
        return JsonResponse({"status": "ok", **states})
    return JsonResponse({"status": "unavailable", **states}, status=503, headers=RETRY_AFTER)


@login_not_required
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        refusal = {"code": "not_found", "detail": "Set CHECKREIN_METRICS_TOKEN to serve metrics."}
        return JsonResponse(refusal, status=404)
    if not hmac.compare_digest(bearer(request).encode(), settings.METRICS_TOKEN.encode()):
        refusal = {"code": "bad_token", "detail": "Send CHECKREIN_METRICS_TOKEN as a bearer token."}
        return JsonResponse(refusal, status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(render(), content_type=CONTENT_TYPE_PLAIN_0_0_4)
