from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from controlplane import startup
from controlplane.orgs.accounts import issue_setup_token


class Command(BaseCommand):
    help = "Print a link that creates the first admin. It replaces any earlier one."

    def handle(self, **options: Any) -> None:
        startup.migrate()
        if not (token := issue_setup_token()):
            raise CommandError("Someone can sign in already. If they are locked out: set_password")
        self.stdout.write(f"{settings.PUBLIC_URL or 'http://127.0.0.1:8000'}/setup/{token}")
