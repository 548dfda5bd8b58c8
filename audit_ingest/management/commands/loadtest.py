import json
import os
import signal
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connection

from audit_ingest.loadtest.run import Plan, Report, run
from audit_ingest.loadtest.scratch import ENDING_SIGNALS
from audit_ingest.loadtest.wire import LoadError
from controlplane import startup

_BOUNDS = {
    "seconds": (1, 600),
    "workers": (1, 64),
    "devices": (1, 10_000),
    "connections": (1, 256),
    "copy_connections": (1, 256),
}


class Command(BaseCommand):
    help = "Measure intake and polls with simulated devices, in a scratch organisation."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--json", action="store_true", dest="as_json")
        add("--seconds", type=int, default=20, help="how long to measure for; 20 by default")
        add("--workers", type=int, help="web processes; on PostgreSQL, one a CPU, up to 8")
        add("--devices", type=int, default=100, help="100 by default")
        add("--connections", type=int, help="requests at once; by default two for each worker")
        add("--copy-connections", type=int, help="COPYs at once; by default as --connections")
        add("--no-celery", action="store_true", help="with Redis, leave rollups until the end")

    def handle(self, *, as_json: bool, verbosity: int, **options: Any) -> None:
        plan = _plan(options)
        startup.migrate()
        for number in ENDING_SIGNALS:
            if signal.getsignal(number) is signal.SIG_DFL:
                signal.signal(number, signal.default_int_handler)

        def say(step: str) -> None:
            if verbosity:
                self.stderr.write(step, style_func=str)

        try:
            report = run(plan, say=say)
        except LoadError as error:
            raise CommandError(str(error)) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted. Nothing is left behind.", returncode=130) from None
        self.stdout.write(json.dumps(report, indent=2) if as_json else _in_words(report))
        if report["lost"] or report["duplicated"] or not report["rollups_match"]:
            raise CommandError("What is stored differs from what was acknowledged.")


def _plan(options: dict[str, Any]) -> Plan:
    given = {name: options[name] for name in _BOUNDS if options[name] is not None}
    for name, value in given.items():
        least, most = _BOUNDS[name]
        if not least <= value <= most:
            raise CommandError(f"--{name.replace('_', '-')} must be from {least} to {most:,}.")
    is_embedded = connection.vendor == "sqlite"
    given.setdefault("workers", 1 if is_embedded else min(os.cpu_count() or 1, 8))
    given.setdefault("connections", min(2 * given["workers"], given["devices"]))
    given.setdefault("copy_connections", given["connections"])
    if given["connections"] > given["devices"]:
        raise CommandError("A device makes one request at a time. Give more --devices.")
    return Plan(**given, celery=bool(settings.REDIS_URL) and not options["no_celery"])


def _in_words(report: Report) -> str:
    copy = "{copy_skipped}" if report["copy_skipped"] else _COPY
    return _TEXT.format(copy=copy.format(**report), **report)


_COPY = (
    "{copy_rows_per_s:,} rows/s on {setup[copy_connections]} connections. "
    "Intake is {ingest_to_copy:.2f} of that"
)
_TEXT = """\
{setup[database]}, {setup[cpus]} CPUs, {setup[workers]} web workers, {setup[connections]} \
connections
Full batches     {events_per_s:,} events/s, p95 {full_batches[p95_ms]:,} ms
Raw COPY         {copy}
Batches of {small_batches[size]}     {small_batches[batches_per_s]:,} batches/s, \
p50 {small_batches[p50_ms]:,} ms, p95 {small_batches[p95_ms]:,} ms
Unchanged polls  {polls_per_s:,}/s, which is {poll_to_healthz:.2f} of /healthz
Acknowledged     {acknowledged:,} events: {lost:,} lost, {duplicated:,} duplicated, \
{flagged:,} flagged
Sent again       {resent_batches:,} batches on purpose, {throttled:,} requests after a Retry-After
Rollups match    {rollups_match}. They were made by {setup[rollups_by]}"""
