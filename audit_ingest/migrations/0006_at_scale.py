import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("audit_ingest", "0005_safe_changes"),
        ("fleet", "0005_rings_of_earlier_devices"),
        ("orgs", "0003_at_scale"),
    ]

    operations = [
        migrations.CreateModel(
            name="Span",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("day", models.DateField()),
                ("first_seq", models.BigIntegerField()),
                ("last_seq", models.BigIntegerField()),
                ("events", models.BigIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="stream",
            name="expired_seq",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AlterField(
            model_name="event",
            name="device",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="fleet.device",
            ),
        ),
        migrations.AlterField(
            model_name="event",
            name="org",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="orgs.organisation",
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("dlp_findings", []), _negated=True),
                fields=["org", "ts", "id"],
                name="event_with_findings",
            ),
        ),
        migrations.AddField(
            model_name="span",
            name="org",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="orgs.organisation",
            ),
        ),
        migrations.AddField(
            model_name="span",
            name="stream",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="spans",
                to="audit_ingest.stream",
            ),
        ),
        migrations.DeleteModel(
            name="Finding",
        ),
        migrations.AddIndex(
            model_name="span",
            index=models.Index(fields=["org", "day"], name="span_by_day"),
        ),
        migrations.AddConstraint(
            model_name="span",
            constraint=models.UniqueConstraint(fields=("stream", "day"), name="one_span"),
        ),
    ]
