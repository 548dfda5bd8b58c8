"""What the routes under /device/v1/ share. They are the fleet's hot path, so they skip DRF."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse, UnreadablePostError
from django.views.decorators.csrf import csrf_exempt

from agent_client import limits
from controlplane.credentials import bearer, hash_secret
from controlplane.errors import BadCredential, TooFast, TooLarge
from controlplane.fleet.devices import authenticate_device
from controlplane.fleet.models import EnrollmentKey
from controlplane.rates.admission import door
from controlplane.tenancy import TenantModel, tenant

View = Callable[..., HttpResponse]
_REPORT_BYTES = 256 * limits.KIB
_DISCARDED_MIB = 16


def device_route(
    method: str, *, authenticate: Callable[[str], TenantModel] = authenticate_device
) -> Callable[[View], View]:
    """The view gets the bearer's row as its second argument, and runs as that row's tenant."""

    def decorate(view: View) -> View:
        @csrf_exempt
        @login_not_required
        @wraps(view)
        def route(request: HttpRequest, **kwargs: str) -> HttpResponse:
            if request.method != method:
                return error(405, "bad_request", f"This route takes {method}.", Allow=method)
            try:
                holder = _admit(request, authenticate)
                with tenant(holder.org):
                    return view(request, holder, **kwargs)
            except BadCredential as refusal:
                return error(401, refusal.code, str(refusal), **{"WWW-Authenticate": "Bearer"})
            except TooFast as refusal:
                return too_fast(refusal)
            except TooLarge as refusal:
                return error(413, "too_large", str(refusal))
            except ValidationError as refusal:
                return error(400, "bad_request", " ".join(refusal.messages))
            finally:
                _discard_unread(request)

        return route

    return decorate


def error(status: int, code: str, detail: str, **headers: str) -> JsonResponse:
    return JsonResponse({"code": code, "detail": detail}, status=status, headers=headers)


def too_fast(refusal: TooFast) -> JsonResponse:
    return error(429, refusal.code, str(refusal), **{"Retry-After": str(refusal.retry_after)})


def read_body(request: HttpRequest, *, limit: int) -> bytes:
    # Django reads a chunked body as empty. Acknowledging that would lose the device's batch.
    if "Transfer-Encoding" in request.headers:
        raise ValidationError("Send the body with a Content-Length, not in chunks.")
    try:
        length = int(request.headers.get("Content-Length") or 0)
        if length > limit:
            raise TooLarge(f"The body is larger than {limit:,} bytes.")
        body = request.read(length)
    except (ValueError, UnreadablePostError) as problem:
        raise ValidationError("The body could not be read.") from problem
    if len(body) != length:
        raise ValidationError("The body was cut short.")
    return body


def read_report(request: HttpRequest) -> dict[str, Any]:
    try:
        report = json.loads(read_body(request, limit=_REPORT_BYTES))
    except (ValueError, RecursionError):
        report = None
    if not isinstance(report, dict):
        raise ValidationError("The body must be a JSON object.")
    return report


def _admit(request: HttpRequest, authenticate: Callable[[str], TenantModel]) -> TenantModel:
    secret = bearer(request)
    secret_hash = hash_secret(secret)
    door().check_device(secret_hash)
    try:
        holder = authenticate(secret)
    except BadCredential as refusal:
        door().note_refusal(request, secret_hash, refusal)
        raise
    admit = door().admit_enrollment if isinstance(holder, EnrollmentKey) else door().admit_device
    admit(secret_hash, holder.org_id)
    return holder


def _discard_unread(request: HttpRequest) -> None:
    # A device that is still sending would see a broken pipe, and never learn why it was refused.
    with suppress(UnreadablePostError):
        for _ in range(_DISCARDED_MIB):
            if not request.read(limits.MIB):
                break
