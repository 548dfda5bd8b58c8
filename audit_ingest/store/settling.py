"""The one thing that changes in a stored event: its status."""

from collections.abc import Collection
from uuid import UUID

from audit_ingest.models import NOT_CALLS, Event
from audit_ingest.store.days import DAY, on_days
from audit_ingest.store.lookups import own_events


def settle(device_id: UUID, fresh: Collection[Event]) -> list[Event]:
    """Give calls the status that later events report, and return the denied ones that ran.

    Call it before inserting `fresh`: most calls come with their result, and so cost no query.
    On PostgreSQL, a stored call is looked for on its result's day and the two beside it.
    """
    # Of two reports, `ran` stands.
    reports = {e.settles: e for s in ("failed", "ran") for e in fresh if e.status == s}
    reports.pop("", None)
    calls = [event for event in fresh if event.local_id in reports and event.kind not in NOT_CALLS]
    earlier: list[Event] = []
    if missing := reports.keys() - {call.local_id for call in calls}:
        near = on_days(reports[name].day + n * DAY for name in missing for n in (-1, 0, 1))
        stored = own_events().filter(near, device=device_id, local_id__in=missing)
        needed = stored.only("local_id", "ts", "agent", "kind", "decision", "status")
        earlier = [call for call in needed if call.kind not in NOT_CALLS and call.status != "ran"]
    for call in calls + earlier:
        call.status = call.status if call.status == "ran" else reports[call.local_id].status
    for status in {call.status for call in earlier}:
        settled = [call for call in earlier if call.status == status]
        rows = own_events().filter(on_days(call.day for call in settled), device=device_id)
        rows = rows.filter(local_id__in=[call.local_id for call in settled])
        rows.exclude(kind__in=NOT_CALLS).exclude(status="ran").update(status=status)
    return [call for call in calls + earlier if call.ran_anyway]
