from typing import Any

from django.db import migrations


def spread(apps: Any, schema_editor: Any) -> None:
    devices = apps.get_model("fleet", "Device").objects
    rows = list(devices.order_by("org", "enrolled_at").only("id"))
    for place, device in enumerate(rows):
        device.ring = place * 61 % 100
    devices.bulk_update(rows, ["ring"], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("fleet", "0004_safe_changes")]

    operations = [migrations.RunPython(spread, migrations.RunPython.noop)]
