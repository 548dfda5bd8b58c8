"""Makes allauth's refusals of too many attempts answer 429, with `Retry-After`."""

from functools import wraps

from django.http import HttpRequest, HttpResponseBase

from frontend.access import View
from frontend.conf import FAILED_SIGN_IN_SECONDS

_LOCKED_OUT = "checkrein.locked_out"
# Every other limit is for a minute.
_SECONDS = 60


def note_lockout(request: HttpRequest) -> None:
    """allauth shows this one as an error in the form, with a 200."""
    request.META[_LOCKED_OUT] = True


def with_retry_after(view: View) -> View:
    @wraps(view)
    def throttled(request: HttpRequest) -> HttpResponseBase:
        response = view(request)
        if request.META.get(_LOCKED_OUT):
            response.status_code, response["Retry-After"] = 429, FAILED_SIGN_IN_SECONDS
        elif response.status_code == 429:
            response["Retry-After"] = _SECONDS
        return response

    return throttled
