from typing import Any

from django.db import migrations
from django.db.models import Count, Max, Min
from django.db.models.functions import TruncDate


def note_spans(apps: Any, editor: Any) -> None:
    event, stream, span = (apps.get_model("audit_ingest", n) for n in ("Event", "Stream", "Span"))
    span.objects.all().delete()
    for each in stream.objects.all():
        events = event.objects.filter(org=each.org_id, stream=each.key)
        if each.key.startswith("unplaced"):
            device = each.key.removeprefix("unplaced")
            events = event.objects.filter(org=each.org_id, stream="", device=device)
        days = events.values(day=TruncDate("ts")).annotate(
            first_seq=Min("seq"), last_seq=Max("seq"), events=Count("id")
        )
        span.objects.bulk_create(span(org_id=each.org_id, stream=each, **day) for day in days)


class Migration(migrations.Migration):
    dependencies = [("audit_ingest", "0007_partitions")]

    operations = [migrations.RunPython(note_spans, migrations.RunPython.noop)]
