from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bundles", "0004_key_rotation"),
    ]

    operations = [
        migrations.AlterField(
            model_name="assignment",
            name="facts",
            field=models.TextField(blank=True),
        ),
    ]
