"""The routes that hand a device signed documents. docs/protocol.md defines them."""

import json
import re

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseNotModified, JsonResponse
from django.http.request import HttpHeaders
from django.utils.http import parse_etags

from bundles.assignments import current_assignment, etag
from bundles.keys import freshly_signed, root_chain
from bundles.models import Bundle
from bundles.old_clients import note_refusal
from bundles.recovery import authenticate_or_recover, continue_from, receipt_writer
from controlplane.errors import Conflict
from controlplane.fleet.device_api import device_route, error, read_report
from controlplane.fleet.enrollment import authenticate_enrollment_key, enroll_device
from controlplane.fleet.heartbeat import record_heartbeat
from controlplane.fleet.models import Device, EnrollmentKey

POLL_INTERVALS = "active=4, idle=60"


@device_route("POST", authenticate=authenticate_enrollment_key)
def enroll(request: HttpRequest, key: EnrollmentKey) -> HttpResponse:
    device, token = enroll_device(
        key=key, report=read_report(request), add_receipt=receipt_writer()
    )
    answer = {
        "device_id": device.id,
        "token": token,
        "org": {"id": key.org.id, "name": key.org.name},
        "roots": root_chain(),
    }
    return JsonResponse(answer, status=201, headers={"Cache-Control": "no-store"})


@device_route("GET", authenticate=authenticate_or_recover)
def root(request: HttpRequest, device: Device) -> HttpResponse:
    return _unless_held(request, json.dumps({"roots": root_chain()}))


@device_route("POST")
def recovery(request: HttpRequest, device: Device) -> HttpResponse:
    try:
        continue_from(device=device, entry=read_report(request).get("root"))
    except Conflict as refusal:
        return error(409, "root_refused", str(refusal))
    return HttpResponse(status=204)


@device_route("GET", authenticate=authenticate_or_recover)
def assignment(request: HttpRequest, device: Device) -> HttpResponse:
    current = current_assignment(
        device=device,
        held_sequence=held_number(request, "Checkrein-Sequence"),
        held_etags=held_etags(request),
        held_root=held_number(request, "Checkrein-Root"),
    )
    response = _unless_held(request, current.envelope)
    response["Checkrein-Poll"] = POLL_INTERVALS
    return response


@device_route("GET")
def bundle(request: HttpRequest, device: Device, digest: str) -> HttpResponse:
    found = Bundle.objects.filter(digest=digest).first()
    if found is None:
        return error(404, "not_found", "This organisation has no bundle with that digest.")
    return _unless_held(request, freshly_signed(found))


@device_route("POST")
def heartbeat(request: HttpRequest, device: Device) -> HttpResponse:
    report = read_report(request)
    record_heartbeat(device=device, report=report)
    note_refusal(device=device, report=report)
    return HttpResponse(status=204)


def held_number(request: HttpRequest, header: str) -> int:
    text = request.META.get(HttpHeaders.to_wsgi_name(header), "0")
    if not re.fullmatch(r"[0-9]{1,15}", text):
        raise ValidationError(f"{header} must be a whole number of up to 15 digits.")
    return int(text)


def held_etags(request: HttpRequest) -> set[str]:
    # A proxy that compresses our answer marks its ETag as weak.
    tags = parse_etags(request.META.get("HTTP_IF_NONE_MATCH", ""))
    return {tag.removeprefix("W/") for tag in tags if tag != "*"}


def _unless_held(request: HttpRequest, body: str) -> HttpResponse:
    headers = {"ETag": etag(body), "Cache-Control": "private, no-cache"}
    if headers["ETag"] in held_etags(request):
        return HttpResponseNotModified(headers=headers)
    return HttpResponse(body, content_type="application/json", headers=headers)
