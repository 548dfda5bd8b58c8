"""Simulated devices: the requests that the client would make, written ahead of the timing."""

import gzip
import json
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from agent_client.trust.dsse import Envelope
from agent_client.version import __version__
from audit_ingest.loadtest.events import Source
from audit_ingest.loadtest.wire import LoadError, Request, message

_UPLOAD = {"Content-Type": "application/x-ndjson", "Content-Encoding": "gzip"}
_JSON = {"Content-Type": "application/json"}


class SimulatedDevice:
    """Send `enrollment()`, then `first_poll()`, before asking for any other request."""

    def __init__(self, *, seed: int, number: int) -> None:
        self._seed, self._number = seed, number
        self.source = Source(seed=seed, number=number)
        # The hash of every line that the server has said it holds.
        self.acknowledged: set[str] = set()
        self._written_until = datetime.now(UTC) - timedelta(minutes=10)

    def enrollment(self, key: str) -> Request:
        def keep(body: bytes) -> None:
            self._token = json.loads(body)["token"]

        labels = {"name": self.source.name, "user": self.source.user, "os": "Linux"}
        body = json.dumps(labels | {"client_version": __version__}).encode()
        return Request(_message("POST", "enroll", key, _JSON, body), 201, keep)

    def first_poll(self) -> Request:
        def keep(body: bytes) -> None:
            assignment = json.loads(Envelope.parse(body).payload)
            held = {
                "If-None-Match": f'"{sha256(body).hexdigest()}"',
                "Checkrein-Sequence": str(assignment["sequence"]),
                "Checkrein-Root": "1",
            }
            self.unchanged_poll = Request(_message("GET", "assignment", self._token, held), 304)
            digest = assignment["bundle_digest"]
            self.source = Source(seed=self._seed, number=self._number, bundle_digest=digest)

        return Request(_message("GET", "assignment", self._token, {}), 200, keep)

    def batch(self, count: int) -> Request:
        """Of the next events. Batches must be sent in the order in which they were made."""
        source, since, self._written_until = self.source, self._written_until, datetime.now(UTC)
        mark = {"Checkrein-Acknowledged": f"{source.stream}={source.seq}"} if source.seq else {}
        lines = source.lines(count, since=since, until=self._written_until)
        hashes = [sha256(line).hexdigest() for line in lines]
        body = gzip.compress(b"\n".join([*lines, b""]), compresslevel=1)

        def acknowledge(receipt: bytes) -> None:
            if json.loads(receipt).get("received") != count:
                raise LoadError(f"A batch of {count} got the receipt {receipt.decode()}.")
            self.acknowledged.update(hashes)

        data = _message("POST", "events", self._token, _UPLOAD | mark, body)
        return Request(data, 200, acknowledge)


def _message(
    method: str, route: str, bearer: str, headers: dict[str, str], body: bytes = b""
) -> bytes:
    own = {"Authorization": f"Bearer {bearer}", "User-Agent": f"checkrein/{__version__}"}
    return message(method, f"/device/v1/{route}", own | headers, body)
