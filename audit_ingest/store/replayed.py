"""Replay's queries on the event table. Each is one short statement, bounded by `ts`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from uuid import UUID

from django.db.models import Case, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Cast

from agent_client.allowances.pause import PAUSE_NOTE
from audit_ingest.models import Event
from controlplane.orgs.models import Organisation
from controlplane.tenancy import tenant

PIECE_ROWS = 2000

# Every column comes as text. Building a UUID, a time and four lists for each event would cost
# more than judging the distinct calls does.
Row = tuple[str, ...]


def _text(column: str) -> Cast:
    return Cast(column, TextField())


def _whether(condition: Q) -> Case:
    return Case(When(condition, then=Value("1")), default=Value(""), output_field=TextField())


_COLUMNS = (
    *(_text("ts"), _text("id"), _text("device"), "user"),
    *("cwd", "subject", "host_tool", "tool", "method", "agent"),
    *(_text("args_keys"), _text("coverage"), "flag"),
    *("bundle_digest", "decision", "monitored", "policy_id", "layer", "mode"),
    *(_text("dlp_findings"), _text("exceptions"), _whether(Q(dlp_scanned=True))),
    _whether(~Q(monitored="") & Q(reason__endswith=PAUSE_NOTE)),
)
TS, ID, DEVICE, USER, CWD = range(5)
# What was called, and what the device made of it.
CALL, RULING = slice(4, 13), slice(13, None)


def time_of(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def oldest_time(org: Organisation, since: datetime, until: datetime) -> datetime | None:
    with tenant(org):
        return _calls(since, until).order_by("ts").values_list("ts", flat=True).first()


def pieces(org: Organisation, since: datetime, until: datetime) -> Iterator[list[Row]]:
    """The calls, newest first. No transaction, cursor or tenant is held between two pieces."""
    older = Q()
    while True:
        with tenant(org):
            calls = _calls(since, until).filter(older).order_by("-ts", "-id")
            rows = list(calls.values_list(*_COLUMNS)[:PIECE_ROWS])
        if rows:
            yield rows
        if len(rows) < PIECE_ROWS:
            return
        # The one upper bound moves, since SQLite seeks on only the first that it is given.
        until = time_of(rows[-1][TS])
        older = Q(ts__lt=until) | Q(id__lt=UUID(rows[-1][ID]))


def _calls(since: datetime, until: datetime) -> QuerySet[Event]:
    return Event.objects.filter(ts__gte=since, ts__lte=until, kind__in=("tool", "prompt"))
