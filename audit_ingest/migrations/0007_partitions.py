"""On PostgreSQL, the event table becomes the first partition of a new one. No row is copied."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.db import migrations

TABLE = "audit_ingest_event"
FIRST = f"{TABLE}_20000101"
# Nearly half of all events are results, which a search leaves out unless it asks for them.
LISTED = "kind <> 'result'"
# With the model's own, each filter has an index. A value that most events share needs none.
INDEXES = {
    "event_by_user": f'(org_id, "user", ts) WHERE {LISTED}',
    "event_by_agent": f"(org_id, agent, ts) WHERE {LISTED}",
    "event_by_tool": f"(org_id, tool, ts) WHERE {LISTED}",
    "event_by_method": f"(org_id, method, ts) WHERE {LISTED}",
    "event_by_host_tool": f"(org_id, host_tool, ts) WHERE {LISTED} AND host_tool <> tool",
    "event_by_rule": f"(org_id, policy_id, ts) WHERE {LISTED} AND policy_id <> ''",
    "event_by_status": f"(org_id, status, ts) WHERE {LISTED}",
    "event_by_kind": f"(org_id, kind, ts) WHERE {LISTED} AND kind <> 'tool'",
    "event_flagged": "(org_id, flag, ts) WHERE flag <> ''",
    "event_excepted": "(org_id, ts) WHERE exceptions <> '[]'",
    "event_by_detector": "USING gin (dlp_findings jsonb_path_ops) WHERE dlp_findings <> '[]'",
    "event_by_text": "USING gin (upper(subject) gin_trgm_ops)",
}


def partition(apps: Any, editor: Any) -> None:
    if editor.connection.vendor != "postgresql":
        return
    event = apps.get_model("audit_ingest", "Event")
    has_events = event.objects.exists()
    editor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
    editor.execute(f"ALTER TABLE {TABLE} DROP CONSTRAINT {TABLE}_pkey")
    editor.execute(f"ALTER TABLE {TABLE} RENAME TO {FIRST}")
    for index in event._meta.indexes:
        editor.execute(f"ALTER INDEX {index.name} RENAME TO {index.name}_20000101")
    editor.execute(
        f"CREATE TABLE {TABLE} (LIKE {FIRST}, PRIMARY KEY (id, ts)) PARTITION BY RANGE (ts)"
    )
    for index in event._meta.indexes:
        editor.add_index(event, index)
    for name, definition in INDEXES.items():
        editor.execute(f"CREATE INDEX {name} ON {TABLE} {definition}")
    if not has_events:
        editor.execute(f"DROP TABLE {FIRST}")
        return
    with editor.connection.cursor() as cursor:
        cursor.execute(f"SELECT max(ts) FROM {FIRST}")
        latest: datetime = cursor.fetchone()[0]
    end = latest.astimezone(UTC).date() + timedelta(days=1)
    editor.execute(
        f"ALTER TABLE {TABLE} ATTACH PARTITION {FIRST} "
        f"FOR VALUES FROM ('2000-01-01 00:00Z') TO ('{end} 00:00Z')"
    )


def merge(apps: Any, editor: Any) -> None:
    if editor.connection.vendor != "postgresql":
        return
    event = apps.get_model("audit_ingest", "Event")
    editor.execute(f"CREATE TABLE {TABLE}_merged (LIKE {TABLE})")
    editor.execute(f"INSERT INTO {TABLE}_merged SELECT * FROM {TABLE}")
    editor.execute(f"DROP TABLE {TABLE}")
    editor.execute(f"ALTER TABLE {TABLE}_merged RENAME TO {TABLE}")
    editor.execute(f"ALTER TABLE {TABLE} ADD PRIMARY KEY (id)")
    for index in event._meta.indexes:
        editor.add_index(event, index)


class Migration(migrations.Migration):
    dependencies = [("audit_ingest", "0006_at_scale")]

    operations = [migrations.RunPython(partition, merge)]
