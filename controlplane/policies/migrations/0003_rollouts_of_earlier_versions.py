from typing import Any

from django.db import migrations


def add_rollouts(apps: Any, schema_editor: Any) -> None:
    """So that the version in force can be rolled back."""
    for policy in apps.get_model("policies", "Policy").objects.select_related("current_version"):
        version = policy.current_version
        if previous := policy.versions.filter(number=version.number - 1).first():
            policy.rollouts.create(
                org_id=policy.org_id,
                version=version,
                previous=previous,
                state="promoted",
                started_at=version.created_at,
                changed_at=version.created_at,
                changed_by=version.author,
            )


class Migration(migrations.Migration):
    dependencies = [("policies", "0002_safe_changes")]

    operations = [migrations.RunPython(add_rollouts, migrations.RunPython.noop)]
