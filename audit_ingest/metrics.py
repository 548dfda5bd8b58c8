"""What /metrics says of intake."""

import json

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from prometheus_client import Counter

from audit_ingest.models import PendingBundleCount, PendingCount, PendingFindingCount
from controlplane.monitoring.metrics import COUNTED
from controlplane.monitoring.middleware import Handler

EVENTS = Counter(
    "checkrein_events",
    "Events acknowledged. The invalid ones are among the stored.",
    ["outcome"],
    registry=COUNTED,
)


def count_receipts(get_response: Handler) -> Handler:
    """Counts what devices are told, which is what was committed."""
    if not settings.METRICS_TOKEN:
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        is_taken = request.path == "/device/v1/events" and response.status_code == 200
        if is_taken and isinstance(response, JsonResponse):
            receipt = json.loads(response.content)
            for outcome in "stored", "duplicates", "invalid":
                EVENTS.labels(outcome).inc(receipt[outcome])
        return response

    return middleware


def rollup_backlog() -> int:
    """Rows of counts that wait to be added to the hourly rollups."""
    pending = PendingCount, PendingFindingCount, PendingBundleCount
    return sum(model.objects.count() for model in pending)
