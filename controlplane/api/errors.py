"""Every refusal is `{code, detail}`, as on the device API, with more keys where they help."""

from typing import Any

from django.core import exceptions as django_errors
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response

from agent_client.engine.policy import PolicyError
from controlplane.errors import Conflict, TooFast, TooLarge
from controlplane.policies.drafts import DraftConflict
from controlplane.policies.review import FailedTests
from controlplane.policies.serializers import DraftSerializer, ProblemSerializer
from controlplane.text import storable


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case PolicyError():
            detail = "\n".join(str(problem) for problem in error.problems)
            problems = ProblemSerializer(error.problems, many=True).data
            code = "tests_failed" if isinstance(error, FailedTests) else "invalid_policy"
            return _refusal(400, code, detail, problems=problems)
        case django_errors.ValidationError():
            return _refusal(400, "bad_request", " ".join(error.messages))
        case exceptions.ValidationError():
            return _refusal(400, "bad_request", _describe(error.detail), fields=error.detail)
        case exceptions.ParseError():
            return _refusal(400, "bad_request", str(error))
        case django_errors.PermissionDenied():
            return _refusal(403, "permission_denied", str(error))
        case Http404() | django_errors.ObjectDoesNotExist():
            return _refusal(404, "not_found", "This organisation has no such thing.")
        case DraftConflict():
            draft = DraftSerializer(error.draft).data
            return _refusal(409, "draft_conflict", str(error), draft=draft)
        case Conflict():
            return _refusal(409, "conflict", str(error))
        case TooLarge() | django_errors.RequestDataTooBig():
            return _refusal(413, "too_large", str(error))
        case TooFast():
            response = _refusal(429, error.code, str(error))
            response["Retry-After"] = error.retry_after
            return response
        case exceptions.APIException():
            response = _refusal(error.status_code, str(error.get_codes()), str(error))
            if error.status_code == 401:
                response["WWW-Authenticate"] = "Bearer"
            return response
    return None


def _refusal(status: int, code: str, detail: str, **more: object) -> Response:
    return Response(_encodable({"code": code, "detail": detail, **more}), status=status)


def _encodable(value: object) -> object:
    """A refusal may quote the request, and JSON can carry a lone surrogate that UTF-8 cannot."""
    if isinstance(value, dict):
        return {_encodable(key): _encodable(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_encodable(each) for each in value]
    return storable(value, len(value)) if isinstance(value, str) else value


def _describe(detail: object) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{name}: {_describe(problem)}" for name, problem in detail.items())
    if isinstance(detail, list):
        return " ".join(_describe(problem) for problem in detail)
    return str(detail)
