"""HTTP at the least cost to the sender, which shares its processors with what it measures."""

import re
import socket
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

Lane = TypeVar("Lane")

_PATIENCE_SECONDS = 60
_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)")
_RETRY_AFTER = re.compile(rb"\r\nretry-after: *(\d+)")


class LoadError(Exception):
    """The run cannot go on."""


class Answer(NamedTuple):
    status: int
    # In lower case.
    head: bytes
    body: bytes


class Request(NamedTuple):
    data: bytes
    expects: int
    # Called with the body of the expected answer.
    then: Callable[[bytes], None] | None = None


def message(method: str, path: str, headers: Mapping[str, str], body: bytes = b"") -> bytes:
    # As the proxy in front of an installation would forward it.
    fields = {"Host": "127.0.0.1", "X-Forwarded-Proto": "https", **headers}
    fields |= {"Content-Length": str(len(body))} if method == "POST" else {}
    lines = [f"{method} {path} HTTP/1.1", *(f"{name}: {text}" for name, text in fields.items())]
    return "\r\n".join([*lines, "", ""]).encode() + body


@dataclass
class Meter:
    """Adds up the timed turns of one kind."""

    seconds: float = 0
    latencies: list[float] = field(default_factory=list)

    @property
    def per_second(self) -> float:
        return len(self.latencies) / self.seconds

    def milliseconds(self, quantile: float) -> float:
        return round(1000 * sorted(self.latencies)[int(quantile * (len(self.latencies) - 1))], 1)


def side_by_side(lanes: Sequence[Lane], work: Callable[[Lane, threading.Event], None]) -> float:
    """A thread to a lane. Returns the seconds until the last has ended. `work` heeds the event."""
    stop = threading.Event()
    with ThreadPoolExecutor(len(lanes)) as pool:
        try:
            began = time.perf_counter()
            jobs = [pool.submit(work, lane, stop) for lane in lanes]
            for job in wait(jobs, return_when=FIRST_EXCEPTION).done:
                job.result()
            return time.perf_counter() - began
        finally:
            stop.set()


class Sender:
    def __init__(self, port: int) -> None:
        self._port = port
        # The status of each answer that asked for a wait.
        self.refusals: list[int] = []

    def send(
        self, lanes: Sequence[Iterable[Request]], meter: Meter | None = None, *, reuse: int = 1
    ) -> None:
        """Each lane waits for one answer before its next request. A connection carries `reuse`."""
        meter = meter or Meter()

        def work(lane: Iterable[Request], stop: threading.Event) -> None:
            connection = _Connection(self._port, reuse)
            try:
                for request in lane:
                    began = time.perf_counter()
                    if not self._deliver(request, connection, stop):
                        return
                    meter.latencies.append(time.perf_counter() - began)
            except OSError as error:
                raise LoadError(f"The web workers did not answer: {error}.") from error
            finally:
                connection.close()

        meter.seconds += side_by_side(lanes, work)

    def _deliver(self, request: Request, connection: "_Connection", stop: threading.Event) -> bool:
        give_up = time.monotonic() + _PATIENCE_SECONDS
        while not stop.is_set():
            answer = connection.exchange(request.data)
            if answer.status == request.expects:
                if request.then:
                    request.then(answer.body)
                return True
            asked = _RETRY_AFTER.search(answer.head)
            if not asked or time.monotonic() + int(asked[1]) > give_up:
                route = request.data.partition(b" HTTP/")[0].decode()
                detail = answer.body[:200].decode(errors="replace")
                raise LoadError(f"{route} was answered with status {answer.status}: {detail}")
            self.refusals.append(answer.status)
            connection.close()
            stop.wait(int(asked[1]))
        return False


class _Connection:
    def __init__(self, port: int, reuse: int) -> None:
        self._port, self._reuse, self._left = port, reuse, 0

    def exchange(self, data: bytes) -> Answer:
        if not self._left:
            self._socket = socket.create_connection(("127.0.0.1", self._port), _PATIENCE_SECONDS)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._reader, self._left = self._socket.makefile("rb"), self._reuse
        self._socket.sendall(data)
        head = b"".join(iter(self._line, b"\r\n")).lower()
        status = int(head[9:12])
        answer = Answer(status, head, b"" if status in (204, 304) else self._body(head))
        if self._left == 1 or b"\r\nconnection: close" in head:
            self.close()
        else:
            self._left -= 1
        return answer

    def close(self) -> None:
        if self._left:
            self._reader.close()
            self._socket.close()
        self._left = 0

    def _line(self) -> bytes:
        if line := self._reader.readline():
            return line
        raise ConnectionError("the connection was closed")

    def _body(self, head: bytes) -> bytes:
        if length := _LENGTH.search(head):
            return self._reader.read(int(length[1]))
        chunks = []
        while size := int(self._line(), 16):
            chunks.append(self._reader.read(size + 2)[:-2])
        self._line()
        return b"".join(chunks)
