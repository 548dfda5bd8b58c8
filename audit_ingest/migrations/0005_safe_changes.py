import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("audit_ingest", "0004_results"),
        ("fleet", "0004_safe_changes"),
        ("orgs", "0002_safe_changes"),
    ]

    operations = [
        migrations.CreateModel(
            name="BundleRollup",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("hour", models.DateTimeField()),
                ("digest", models.CharField(max_length=64)),
                ("calls", models.BigIntegerField()),
                ("denials", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="PendingBundleCount",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("hour", models.DateTimeField()),
                ("digest", models.CharField(max_length=64)),
                ("calls", models.BigIntegerField()),
                ("denials", models.BigIntegerField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="event",
            name="exceptions",
            field=models.JSONField(default=list),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("monitored", ""), _negated=True),
                fields=["org", "ts", "id"],
                name="event_monitored",
            ),
        ),
        migrations.AddField(
            model_name="bundlerollup",
            name="org",
            field=models.ForeignKey(
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="orgs.organisation",
            ),
        ),
        migrations.AddField(
            model_name="pendingbundlecount",
            name="org",
            field=models.ForeignKey(
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="orgs.organisation",
            ),
        ),
        migrations.AddConstraint(
            model_name="bundlerollup",
            constraint=models.UniqueConstraint(
                fields=("org", "digest", "hour"), name="one_bundle_rollup"
            ),
        ),
    ]
