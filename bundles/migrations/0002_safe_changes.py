import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bundles", "0001_initial"),
        ("policies", "0002_safe_changes"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="assignment",
            name="released",
        ),
        migrations.RemoveField(
            model_name="assignment",
            name="state",
        ),
        migrations.RemoveField(
            model_name="assignment",
            name="version",
        ),
        migrations.AddField(
            model_name="assignment",
            name="bundle",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="bundles.bundle",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="facts",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="assignment",
            name="last_good",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="bundles.bundle",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="refused",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="bundles.bundle",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="refused_by",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="bundle",
            name="group_version",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="policies.policyversion",
            ),
        ),
        migrations.AlterField(
            model_name="bundle",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="bundles",
                related_query_name="bundle",
                to="policies.policyversion",
            ),
        ),
    ]
