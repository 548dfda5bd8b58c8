"""Through every fault, each event is stored once or its loss is shown. docs/load.md has more."""

import json
import os
import time
from collections import Counter

from tests.faults.drill import Drill, Size
from tests.faults.services import until

SIZES = {
    "short": Size(laptops=2, web_workers=1, crowd=25, backlog=10, hurried=True),
    "long": Size(laptops=4, web_workers=2, crowd=1000, backlog=20, hurried=False),
}
FAULTS = [
    Drill.kill_a_web_worker,
    Drill.kill_a_celery_worker,
    Drill.kill_redis,
    Drill.kill_postgres,
    Drill.drop_acknowledgements,
    Drill.clone_a_device,
    Drill.fill_a_spool,
    Drill.reconnect_the_crowd,
]
SLOW_FAULTS = [Drill.kill_a_web_instance, Drill.kill_all_of_celery]
CALLS = "FROM audit_ingest_event WHERE kind IN ('tool', 'prompt')"
HOUR = "date_trunc('hour', ts, 'UTC')"
# Each rollup, and the same figures counted from the events.
ROLLUPS = {
    "SELECT hour, rule, decision, agent, count FROM audit_ingest_hourlyrollup": (
        f"SELECT {HOUR}, policy_id, decision, agent, count(*) {CALLS} GROUP BY 1, 2, 3, 4"
    ),
    "SELECT hour, digest, calls, denials FROM audit_ingest_bundlerollup": (
        f"SELECT {HOUR}, bundle_digest, count(*), count(*) FILTER (WHERE decision = 'deny')"
        f" {CALLS} AND bundle_digest <> '' GROUP BY 1, 2"
    ),
    "SELECT hour, detector, events, matches FROM audit_ingest_findingrollup": (
        f"SELECT {HOUR}, f->>'rule_id', count(*), sum((f->>'count')::int)"
        " FROM audit_ingest_event, jsonb_array_elements(dlp_findings) f GROUP BY 1, 2"
    ),
}


def test_every_event_is_stored_once_or_its_loss_is_shown(tmp_path, new_laptop):
    size = SIZES[os.environ.get("FAULTS", "short")]
    faults = FAULTS if size.hurried else [*SLOW_FAULTS, *FAULTS]
    with Drill() as drill:
        timed("start", drill.start, tmp_path, new_laptop, size)
        for fault in faults:
            timed(fault.__name__, fault, drill)
        with drill.resting():
            counts = timed("count", check_events, drill)
            timed("rollups", check_rollups, drill.cluster)
            timed("verify_audit", check_chains, drill.cluster, counts)
        # 409 would mean that the server had lost what it acknowledged, even if it was sent again.
        assert drill.seen(409) == drill.seen(500) == 0
        counts |= {f"laptops_{what}": drill.seen(what) for what in ("dropped", "resent", 502, 503)}
        counts |= {f"crowd_{status}": drill.crowd.refused(status) for status in (0, 429, 503)}
    print(json.dumps(counts, indent=2))


def timed(name, step, *arguments):
    print(name, end=" ", flush=True)
    began, result = time.monotonic(), step(*arguments)
    print(f"{time.monotonic() - began:.1f} s")
    return result


def check_events(drill):
    rows = drill.cluster.postgres.rows("SELECT line, flag FROM audit_ingest_event")
    stored = Counter(bytes(line) for line, _ in rows)
    assert max(stored.values()) == 1
    written, shown = drill.crowd.lines(), 0
    assert written <= stored.keys()
    for client in drill.clients:
        lines = client.lines()
        written |= set(lines)
        assert sum(json.loads(line)["kind"] == "tool" for line in lines) == client.calls
        absent = [json.loads(line) for line in lines if line not in stored]
        assert len(absent) == shown_as_missing(drill.org, client)
        # Routine events make room for the others.
        assert {event["decision"] for event in absent} <= {"allow"}
        shown += len(absent)
    assert shown and stored.keys() <= written

    flagged = {(json.loads(bytes(line))["stream"], flag) for line, flag in rows if flag}
    cloned, filled = (client.head().stream for client in drill.clients[:2])
    assert flagged == {(cloned, "fork"), (filled, "gap")}
    flags = Counter(flag for _, flag in rows if flag)
    return {"written": len(written), "stored": len(rows), "shown_as_missing": shown, **flags}


def shown_as_missing(org, client):
    """As the Devices page has it, once the heartbeat after the last batch has arrived."""

    def reported():
        device = org.device(client.laptop)
        return device["events_shed"] >= client.head().shed and not device["queue_depth"] and device

    device = until(reported)
    return device["events_shed"] + device["events_lost"]


def check_rollups(cluster):
    until(lambda: not cluster.backlog())
    for rollup, from_events in ROLLUPS.items():
        assert sorted(cluster.postgres.rows(rollup)) == sorted(cluster.postgres.rows(from_events))
        assert cluster.postgres.rows(rollup)


def check_chains(cluster, counts):
    slug = cluster.postgres.value("SELECT slug FROM orgs_organisation")
    result = cluster.web.run("verify_audit", slug, "--allow-gaps")
    assert f"Events checked: {counts['stored']:,}." in result.stdout
