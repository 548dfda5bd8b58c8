from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe
from django.views.defaults import page_not_found

from agent_client.engine.policy.json_schema import pack_file_schema, policy_schema

_SCHEMAS = {"policy": policy_schema, "pack": pack_file_schema}


@login_not_required
@require_safe
def json_schema(request: HttpRequest, name: str) -> JsonResponse:
    """For editors, some of which run in a browser on another origin."""
    if name not in _SCHEMAS:
        raise Http404
    return JsonResponse(_SCHEMAS[name](), headers={"Access-Control-Allow-Origin": "*"})


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(("/api/", "/device/")):
        detail = "There is no such route. Paths have no trailing slash."
        return JsonResponse({"code": "not_found", "detail": detail}, status=404)
    return page_not_found(request, exception)
