from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from audit_ingest.backups.commands import in_words, plain_failures
from audit_ingest.backups.moving import move_to_postgres
from controlplane import embedded


class Command(BaseCommand):
    help = "Copy the embedded database, whole, to the empty PostgreSQL database of DATABASE_URL."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        with plain_failures():
            summary = move_to_postgres()
        self.stdout.write(f"Moved. {in_words(summary)}")
        self.stdout.write("Start the server with this DATABASE_URL, at the address that it had.")
        if file := settings.KEY_ENCRYPTION_KEY_FILE:
            self.stdout.write(
                f"Every server and worker still needs the keys in {file.path.parent}."
            )
        self.stdout.write(f"{embedded.path()} is unchanged. Remove it once all is well.")
