"""HTTP to the admin API, under the transport rules of `sync.server`."""

import json
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from http.client import HTTPException
from typing import Any

from agent_client import limits
from agent_client.errors import ClientError
from agent_client.sync.server import Reply, Server, ServerError, _opener, _refusal, checked_url
from agent_client.version import __version__

# A review runs the policy's tests, and a publish signs a bundle for every group.
_TIMEOUT_SECONDS = 90


class Answer(dict[str, Any]):
    def __missing__(self, key: str) -> Any:
        raise ServerError(f"The server's answer has no `{key}`. It may be older than this client.")


class AdminApi:
    def __init__(self, url: str, token: str) -> None:
        # `http.client` would quote a malformed header in its error.
        if not (token.isascii() and token.isprintable()):
            raise ClientError("The API token has a line break or another character that none has.")
        proxy = urllib.request.getproxies().get("https", "")
        self._server = Server(checked_url(url), token, proxy)

    def get(self, route: str) -> Answer:
        return self._send(route, None)

    def post(self, route: str, value: Mapping[str, Any]) -> Answer:
        return self._send(route, json.dumps(value, ensure_ascii=False).encode(errors="replace"))

    def _send(self, route: str, body: bytes | None) -> Answer:
        server = self._server
        headers = {
            "Authorization": f"Bearer {server.token}",
            "Content-Type": "application/json",
            "User-Agent": f"checkrein/{__version__}",
        }
        try:
            request = urllib.request.Request(f"{server.url}/api/v1/{route}", body, headers)
            with _opener(server).open(request, timeout=_TIMEOUT_SECONDS) as response:
                data = response.read(limits.BUNDLE_ENVELOPE_BYTES + 1)
                reply = Reply(response.status, response.headers, data)
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise ServerError(f"{server.url} cannot be reached: {cause}.") from error
        if len(data) > limits.BUNDLE_ENVELOPE_BYTES:
            raise ServerError("The server's answer is larger than 16 MiB.")
        if reply.status not in (200, 201, 202):
            raise _refusal(reply, server.url)
        with suppress(ValueError, RecursionError):
            if isinstance(answer := json.loads(data, object_hook=Answer), Answer):
                return answer
        raise ServerError(f"{server.url} does not answer as a Checkrein server does.")
