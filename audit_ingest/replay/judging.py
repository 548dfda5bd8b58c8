"""A replay's work: read the calls, sort them, and judge each distinct one once."""

from collections.abc import Callable
from contextlib import closing
from itertools import groupby
from operator import attrgetter
from typing import Any

from agent_client.engine.replay.compare import Case
from audit_ingest.replay.fleet import Fleet
from audit_ingest.replay.models import Replay
from audit_ingest.replay.recorded import Encoder, decode
from audit_ingest.replay.sorting import Sorter
from audit_ingest.replay.tally import Tally
from audit_ingest.store import replayed
from controlplane.orgs.models import Organisation

# The time for one call, by all the policies. Past it, the call is undecidable.
CALL_SECONDS = 10.0
# The part of the progress bar that stands for reading.
_READING = 30

# Takes a percentage. It is called often, and stops the work by raising.
Report = Callable[[int], None]


def judge(org: Organisation, replay: Replay, report: Report) -> dict[str, Any]:
    fleet = Fleet(org, replay.policy_id, replay.source)
    encoder = Encoder(fleet)
    tally = Tally(encoder.callers.values)
    oldest = replayed.oldest_time(org, replay.since, replay.created_at)
    if not (oldest and fleet.devices):
        return tally.result()
    with closing(Sorter(on_busy=lambda: report(0))) as sorter:
        total, span = 0, (replay.created_at - oldest).total_seconds() or 1
        for rows in replayed.pieces(org, oldest, replay.created_at):
            total += sorter.add(encoder.encode(rows))
            read = replay.created_at - replayed.time_of(rows[-1][replayed.TS])
            report(int(_READING * read.total_seconds() / span))
        for call, batches in groupby(sorter.batches(), attrgetter("call")):
            case = Case(*decode(call), CALL_SECONDS)
            tally.distinct += 1
            for batch in batches:
                tally.add(case.outcome(*encoder.settings.values[batch.setting]), batch)
            report(_READING + (99 - _READING) * tally.calls // total)
    return tally.result()
