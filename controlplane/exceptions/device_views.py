from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse

from agent_client.allowances.once import as_code
from controlplane.exceptions import denials, inbox
from controlplane.exceptions.models import ExceptionRequest
from controlplane.fleet.device_api import device_route, error, read_report
from controlplane.fleet.models import Device

_RECENT = 50


@device_route("POST")
def file(request: HttpRequest, device: Device) -> HttpResponse:
    wanted = denials.read_report(device, read_report(request))
    try:
        filed, is_new = inbox.file_from_device(wanted=wanted)
    except inbox.TooManyRequests as refusal:
        return error(429, "too_many_requests", str(refusal))
    return JsonResponse(_answer(filed), status=201 if is_new else 200)


@device_route("GET")
def recent(request: HttpRequest, device: Device) -> HttpResponse:
    found = inbox.requests_of(device)
    if code := request.GET.get("code"):
        found = (
            found.filter(fingerprint__startswith=code) if as_code(code) == code else found.none()
        )
    return JsonResponse({"results": [_answer(each) for each in found[:_RECENT]]})


def _answer(request: ExceptionRequest) -> dict[str, Any]:
    keys = ("id", "code", "state", "created_at", "layer", "rule", "subject", "reason")
    answer = {key: getattr(request, key) for key in (*keys, "decided_by", "note")}
    grant = request.exception
    terms = grant and {key: getattr(grant, key) for key in ("id", "scope", "status", "expires_at")}
    return answer | {"exception": terms}
