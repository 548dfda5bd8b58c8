import json
from dataclasses import asdict
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from audit_ingest.verification import Problem, Verification
from controlplane import startup
from controlplane.orgs.models import Organisation
from controlplane.tenancy import tenant


class Command(BaseCommand):
    help = "Check an organisation's stored audit chains, and name each altered or missing event."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("org", help="the organisation's slug, as in its dashboard's address")
        parser.add_argument("--json", action="store_true", help="one JSON object for each problem")
        parser.add_argument(
            "--allow-gaps", action="store_true", help="pass over events that never arrived"
        )

    def handle(self, *, org: str, allow_gaps: bool, **options: Any) -> None:
        startup.migrate()
        if not (found := Organisation.objects.filter(slug=org.strip().lower()).first()):
            slugs = ", ".join(Organisation.objects.values_list("slug", flat=True)[:20])
            raise CommandError(f"No organisation is called {org}. There are: {slugs}", returncode=2)
        verification, problems = Verification(), 0
        with tenant(found):
            for problem in verification:
                if not (allow_gaps and problem.kind == "never_arrived"):
                    problems += 1
                    self.stdout.write(_as_json(problem) if options["json"] else _worded(problem))
        checked = f"Events checked: {verification.events:,}. Streams: {verification.streams:,}."
        if problems:
            raise CommandError(f"{checked} Problems: {problems:,}.")
        if not options["json"]:
            self.stdout.write(f"{checked} Nothing is altered or missing.")


def _as_json(problem: Problem) -> str:
    return json.dumps(asdict(problem))


def _worded(problem: Problem) -> str:
    first, last = problem.first_seq, problem.last_seq
    parts = [
        problem.stream and f"stream {problem.stream}",
        first and (f"seq {first}" if first == last else f"seq {first} to {last}"),
        problem.event and f"event {problem.event}",
    ]
    where = ", ".join(part for part in parts if isinstance(part, str) and part)
    return (
        f"{problem.kind.replace('_', ' ').capitalize()}: {where and where + '. '}{problem.detail}"
    )
