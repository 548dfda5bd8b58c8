import errno
import socket
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connection

from controlplane import embedded, safety, startup
from controlplane.orgs.accounts import issue_setup_token
from controlplane.serving import Server


class Command(BaseCommand):
    help = "Migrate the database, then serve."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="8000 by default; 0 for any")
        parser.add_argument("--host", default="127.0.0.1", help="127.0.0.1 by default")
        parser.add_argument("--workers", type=int, default=1, help="processes; 1 by default")
        parser.add_argument(
            "--no-setup-link",
            dest="setup_link",
            action="store_false",
            help="for one of several instances, which would replace each other's link",
        )

    def handle(
        self, *, host: str, port: int, workers: int, setup_link: bool, **options: Any
    ) -> None:
        if workers < 1:
            raise CommandError("--workers must be 1 or more.")
        # First, so that a second `serve` fails before it replaces the first one's setup link.
        listener = _listen(host, port)
        address, port = listener.getsockname()[:2]
        safety.refuse_unsafe_serving(address=address, workers=workers)
        safety.require([safety.TAG])
        if connection.vendor == "sqlite":
            embedded.mark_in_use()
        startup.migrate()
        safety.require(["keys"])
        token = setup_link and issue_setup_token()
        server = Server(listener, workers=workers)

        local = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        self.stdout.write(f"Checkrein is serving on {local}")
        if token:
            self.stdout.write("Create the first admin with this link, which works once:")
            self.stdout.write(f"  {settings.PUBLIC_URL or local}/setup/{token}")
        self.stdout.flush()
        server.run()


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise CommandError("The port must be between 0 and 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except (OSError, TypeError, ValueError) as error:
        why = {errno.EADDRINUSE: "is already in use", errno.EACCES: "is not open to you"}
        if problem := why.get(getattr(error, "errno", 0)):
            raise CommandError(f"Port {port} {problem}. Choose another with --port.") from error
        raise CommandError(f"{host} is not an address of this machine. Check --host.") from error
