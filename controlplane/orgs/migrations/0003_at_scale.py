from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orgs", "0002_safe_changes"),
    ]

    operations = [
        migrations.AddField(
            model_name="organisation",
            name="retention_days",
            field=models.PositiveSmallIntegerField(blank=True, null=True),
        ),
    ]
