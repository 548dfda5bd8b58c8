import errno
import socket
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.core.wsgi import get_wsgi_application
from django.db import connections
from gunicorn.app.base import BaseApplication

from controlplane import jobs, startup
from controlplane.orgs.accounts import issue_setup_token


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
        startup.migrate()
        self.check(tags=["keys"], include_deployment_checks=True)
        if not settings.REDIS_URL:
            jobs.run_scheduled_tasks()
        application = get_wsgi_application()

        address, port = listener.getsockname()[:2]
        local = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        self.stdout.write(f"Checkrein is serving on {local}")
        if setup_link and (token := issue_setup_token()):
            self.stdout.write("Create the first admin with this link, which works once:")
            self.stdout.write(f"  {settings.PUBLIC_URL or local}/setup/{token}")
        self.stdout.flush()

        # A connection must not cross the fork.
        connections.close_all()
        _Gunicorn(application, listener.detach(), workers).run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OverflowError as error:
        raise CommandError("The port must be between 0 and 65535.") from error
    except OSError as error:
        why = "is already in use" if error.errno == errno.EADDRINUSE else "is not open to you"
        raise CommandError(f"Port {port} {why}. Choose another with --port.") from error


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, application: object, listener: int, workers: int) -> None:
        self.application, self.listener, self.workers = application, listener, workers
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.listener}",
            "workers": self.workers,
            "worker_class": "gthread",
            "threads": 16,
            "graceful_timeout": 10,
            "loglevel": "warning",
            # No access log, because setup and invitation links are secrets.
            "accesslog": None,
            "control_socket_disable": True,
            # Room for the longest search that the filters accept.
            "limit_request_line": 8190,
        }
        for name, value in options.items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)

    def load(self) -> object:
        return self.application
