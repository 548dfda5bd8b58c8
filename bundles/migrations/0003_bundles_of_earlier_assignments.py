import base64
import json
from typing import Any

from django.db import migrations


def link(apps: Any, schema_editor: Any) -> None:
    bundles = dict(apps.get_model("bundles", "Bundle").objects.values_list("digest", "id"))
    assignments = apps.get_model("bundles", "Assignment").objects
    rows = list(assignments.all())
    for row in rows:
        signed = json.loads(base64.b64decode(json.loads(row.envelope)["payload"]))
        row.bundle_id = bundles[signed["bundle_digest"]]
    assignments.bulk_update(rows, ["bundle"], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("bundles", "0002_safe_changes")]

    operations = [migrations.RunPython(link, migrations.RunPython.noop)]
