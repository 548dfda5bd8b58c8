"""Writes a search out as a stream of text."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from django.http import StreamingHttpResponse

from audit_ingest.search import Filters, all_events
from audit_ingest.serializers import EventSerializer, event_data
from controlplane.orgs.access import Actor, Scope

Rows = Iterable[dict[str, Any]]
# Spreadsheets skip leading blanks, and some read the full-width signs as formulas too.
_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\ufeff]*[=+\-@\uff1d\uff0b\uff0d\uff20]")


class Format(NamedTuple):
    content_type: str
    write: Callable[[Rows], Iterator[str]]


def export_response(*, actor: Actor, filters: Filters, kind: str) -> StreamingHttpResponse:
    """`kind` is a key of FORMATS."""
    # Now, because the stream starts after the status has been sent.
    actor.require(Scope.AUDIT_READ)
    rows = map(event_data, all_events(actor=actor, filters=filters))
    return StreamingHttpResponse(
        _in_chunks(FORMATS[kind].write(rows)),
        content_type=FORMATS[kind].content_type,
        headers={"Content-Disposition": f'attachment; filename="checkrein-audit.{kind}"'},
    )


def _in_chunks(lines: Iterator[str]) -> Iterator[str]:
    # The server makes a system call for each piece that it is given.
    while chunk := "".join(islice(lines, 200)):
        yield chunk


def _ndjson(rows: Rows) -> Iterator[str]:
    return (json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def _csv(rows: Rows) -> Iterator[str]:
    columns = EventSerializer.Meta.fields
    yield ",".join(columns) + "\r\n"
    for row in rows:
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(_cell(row[name]) for name in columns)
        yield line.getvalue()


def _cell(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value)
    return f"'{text}" if _FORMULA.match(text) else text


FORMATS = {
    "csv": Format("text/csv; charset=utf-8", _csv),
    "ndjson": Format("application/x-ndjson", _ndjson),
}
