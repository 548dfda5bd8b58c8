"""HTTP to the control plane. docs/protocol.md defines the routes."""

import ipaddress
import json
import ssl
import time
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import lru_cache
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

from agent_client import limits
from agent_client.errors import ClientError
from agent_client.version import __version__

_TIMEOUT_SECONDS = 15
_LONGEST_WAIT_SECONDS = 3600.0
_DETAIL_CHARS = 300


class ServerError(ClientError):
    def __init__(
        self,
        message: str,
        *,
        status: int = 0,
        code: str = "",
        retry_after: float = 0,
        fields: Mapping[str, Any] | None = None,
    ):
        super().__init__(message)
        self.status, self.code, self.retry_after = status, code, retry_after
        # The whole of the refusal's body.
        self.fields = fields or {}


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: Message
    body: bytes

    def json(self) -> dict[str, Any]:
        """Empty unless the body is a JSON object."""
        with suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(self.body), dict):
                return value
        return {}


def checked_url(url: str) -> str:
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_plain = parts.hostname and parts.port != 0 and not (parts.query or parts.username)
    except ValueError:
        is_plain = False
    if not is_plain or parts.scheme not in ("http", "https"):
        raise ClientError("The server's address should look like https://checkrein.example.com.")
    if parts.scheme == "http" and not is_loopback(url):
        raise ClientError(
            "Plain HTTP is accepted on loopback only. Use the server's https address."
        )
    return url


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True, slots=True)
class Server:
    url: str
    token: str
    https_proxy: str = ""
    ca_file: str = ""

    def get(self, route: str, headers: Mapping[str, str] | None = None) -> Reply:
        return self._send(route, None, headers or {})

    def post(self, route: str, body: bytes, headers: Mapping[str, str]) -> Reply:
        return self._send(route, body, headers)

    def post_json(self, route: str, value: Mapping[str, Any]) -> Reply:
        return self._send(route, json.dumps(value).encode(), {"Content-Type": "application/json"})

    def _send(self, route: str, body: bytes | None, headers: Mapping[str, str]) -> Reply:
        own = {"Authorization": f"Bearer {self.token}", "User-Agent": f"checkrein/{__version__}"}
        url = f"{checked_url(self.url)}/device/v1/{route}"
        try:
            request = urllib.request.Request(url, body, {**own, **headers})
            with _opener(self).open(request, timeout=_TIMEOUT_SECONDS) as response:
                data = response.read(limits.BUNDLE_ENVELOPE_BYTES + 1)
                reply = Reply(response.status, response.headers, data)
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise ServerError(f"{self.url} cannot be reached: {cause}.") from error
        if len(data) > limits.BUNDLE_ENVELOPE_BYTES:
            raise ServerError("The server's answer is larger than 16 MiB.")
        if reply.status not in (200, 201, 204, 304):
            raise _refusal(reply, self.url)
        return reply


@lru_cache(maxsize=2)
def _opener(server: Server) -> urllib.request.OpenerDirector:
    """It has no handler for redirects, which could carry the token elsewhere."""
    opener = urllib.request.OpenerDirector()
    if urlsplit(server.url).scheme == "http":
        opener.add_handler(urllib.request.HTTPHandler())
        return opener
    if server.https_proxy:
        opener.add_handler(urllib.request.ProxyHandler({"https": server.https_proxy}))
    context = ssl.create_default_context()
    if server.ca_file:
        context.load_verify_locations(server.ca_file)
    opener.add_handler(urllib.request.HTTPSHandler(context=context))
    return opener


def _refusal(reply: Reply, url: str) -> ServerError:
    fields = reply.json()
    detail = str(fields.get("detail") or f"{url} answered with status {reply.status}.")
    return ServerError(
        detail[:_DETAIL_CHARS],
        status=reply.status,
        code=str(fields.get("code", "")),
        retry_after=min(_seconds(reply.headers.get("Retry-After", "")), _LONGEST_WAIT_SECONDS),
        fields=fields,
    )


def _seconds(retry_after: str) -> float:
    if retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError:
        return 0
