import re
from dataclasses import asdict

from django.http import HttpRequest, HttpResponse, JsonResponse

from agent_client import limits
from audit_ingest.batch import split_batch
from audit_ingest.intake import heads_behind, ingest
from controlplane.fleet.device_api import device_route, read_body
from controlplane.fleet.models import Device
from controlplane.rates.admission import door

_MARK = re.compile(r"\b([0-9a-f]{32})=([0-9]{1,15})\b")
_MOST_MARKS = 16


@device_route("POST")
def events(request: HttpRequest, device: Device) -> HttpResponse:
    with door().upload(device.id, device.org_id):
        return _take_batch(request, device)


def _take_batch(request: HttpRequest, device: Device) -> HttpResponse:
    marks = _MARK.findall(request.headers.get("Checkrein-Acknowledged", ""))[-_MOST_MARKS:]
    # Nothing is stored, since it would be flagged as a gap that the device is about to fill.
    if heads := heads_behind({stream: int(seq) for stream, seq in marks}):
        detail = "This server lacks events that it had acknowledged. Send those first."
        answer = {"code": "events_missing", "detail": detail, "heads": heads}
        return JsonResponse(answer, status=409)
    body = read_body(request, limit=limits.BATCH_BYTES)
    lines = split_batch(body, encoding=request.headers.get("Content-Encoding", "").lower())
    door().count_events(device.id, device.org_id, len(lines))
    return JsonResponse(asdict(ingest(device=device, lines=lines)))
