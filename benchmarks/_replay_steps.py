"""The steps of the replay benchmark. Each takes the number of events."""

import gc
import json
import random
import resource
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import islice
from typing import Any

from django.core.management import call_command
from django.db import connections, transaction
from django.utils import timezone

from agent_client.audit.events import call_event, encode
from agent_client.engine.call import Call, Context
from agent_client.engine.decide import Layer, decide
from agent_client.engine.policy import load_policy
from agent_client.posture import Posture
from audit_ingest import store
from audit_ingest.models import Event
from audit_ingest.parsing import parse_line
from audit_ingest.replay import job, wording
from audit_ingest.replay.models import Replay
from benchmarks.commands import CASES
from bundles.compiling import bundle_for
from bundles.provisioning import create_organisation
from bundles.publishing import publish_policy
from controlplane.fleet.enrollment import create_enrollment_key, enroll_device
from controlplane.orgs.access import Actor
from controlplane.orgs.models import Organisation, User
from controlplane.policies.models import Policy
from controlplane.tenancy import tenant

PEOPLE, DAYS, REPEATS = 200, 7, 10
PUBLISHED = """\
detectors: {secret: block}
rules:
  - {id: no-push-main, deny: 'git_push:main'}
  - {id: no-env-files, deny: file_read, when: {file_path: '*/.env'}}
  - {id: the-rest, allow: '*'}
"""
# Both the rules and the packs differ, so replay has to judge each of them twice.
DRAFT = """\
detectors: {secret: block}
packs: {enabled: [database, kubernetes, cloud]}
rules:
  - {id: no-curl, deny: 'Bash:curl'}
  - {id: ask-publish, ask: Bash, when: {command: 'npm publish*'}}
  - {id: no-workflows, deny: file_write, when: {file_path: '*/.github/*'}}
  - {id: no-push-main, deny: 'git_push:main'}
  - {id: no-env-files, deny: file_read, when: {file_path: '*/.env'}}
  - {id: the-rest, allow: '*'}
"""
EVERYDAY = (
    "git diff HEAD~1 -- src/part{n}.py",
    "pytest tests/test_part{n}.py -q 2>&1 | tail -20",
    "grep -rn 'handler{n}' src | head",
    "cd packages/part{n} && npm test",
    "ls -la src/part{n}",
    "git add src/part{n}.py && git commit -m 'Mend part {n}'",
    "curl -s https://example.com/parts/{n} | jq .state",
    "rm -rf build/part{n}",
)


def calls(events: int) -> Iterator[tuple[int, Call, Context]]:
    """Half are shell commands, of which a fifth are the packs' samples. The rest name a file."""
    pick = random.Random(0)
    cases = map(json.loads, CASES.read_text().splitlines())
    samples = [case["command"] for case in cases if case["shell"] == "bash"]
    for n in range(events // REPEATS):
        person = pick.randrange(PEOPLE)
        home = f"/home/user{person}"
        path, text = f"{home}/app/src/part{n}.py", f"def handler{n}():\n    return {n}\n"
        choices: list[tuple[str, dict[str, str]]] = [
            ("Bash", {"command": pick.choice(EVERYDAY).format(n=n), "description": "Next step"}),
            ("Bash", {"command": f"{pick.choice(samples)} # {n}", "description": "Next step"}),
            ("Read", {"file_path": path}),
            ("Edit", {"file_path": path, "old_string": "pass", "new_string": text}),
            ("Grep", {"pattern": "handler", "path": path}),
        ]
        ((tool, arguments),) = pick.choices(choices, weights=(40, 10, 25, 15, 10))
        context = Context(user_home=home, state_dir=f"{home}/.checkrein")
        yield person, Call(tool, arguments, "claude-code", f"{home}/app"), context


def fill(events: int) -> None:
    """The repeats of a call are spread over the whole period, where no cache can catch them."""
    call_command("migrate", verbosity=0)
    owner = User.objects.create_user("owner@example.com", uuid.uuid4().hex)
    actor = Actor.for_member(create_organisation(name="Bench", owner=owner))
    connection, now = connections["default"], timezone.now()
    fields = [field for field in Event._meta.concrete_fields if field.name not in ("id", "ts")]
    with tenant(actor.org):
        rows = [
            [field.get_db_prep_save(getattr(event, field.attname), connection) for field in fields]
            for event in _distinct_events(actor, events)
        ] * REPEATS
    random.Random(0).shuffle(rows)
    # Intake would take many times as long as all that is measured.
    columns = ["id", "ts", *(connection.ops.quote_name(str(field.column)) for field in fields)]
    marks = ", ".join(["%s"] * len(columns))
    sql = f"INSERT INTO {Event._meta.db_table} ({', '.join(columns)}) VALUES ({marks})"
    step, stamp = timedelta(days=DAYS - 1) / len(rows), connection.ops.adapt_datetimefield_value
    stamped = (
        [uuid.uuid4().hex, stamp(now - step * (len(rows) - n)), *row] for n, row in enumerate(rows)
    )
    store.cover(((now - timedelta(days=n)).date() for n in range(DAYS)), singly=True)
    with tenant(actor.org), connection.cursor() as cursor:
        while batch := list(islice(stamped, 20_000)):
            with transaction.atomic():
                cursor.executemany(sql, batch)
        if connection.vendor == "postgresql":
            cursor.execute("VACUUM ANALYZE")


def _distinct_events(actor: Actor, events: int) -> Iterator[Event]:
    version = publish_policy(actor=actor, policy=Policy.objects.get(), source=PUBLISHED)
    key, _ = create_enrollment_key(actor=actor, name="Laptops")
    devices = [enroll_device(key=key, report={"os": "Linux 6.8"})[0] for _ in range(PEOPLE)]
    posture = Posture(layers=[Layer("organisation", load_policy(PUBLISHED))])
    fixed = {"bundle_digest": bundle_for(version.id).digest, "mode": "hosted"}
    for person, call, context in calls(events):
        decision = decide(posture.layers, call, context)
        who = {"user": f"user{person}", "coverage": ["deny", "ask"]}
        event = call_event(decision, posture, call, **who, **fixed)
        line = encode(event, stream="0" * 32, seq=1, prev="", chain_broken=False)
        yield parse_line(line, device=devices[person], received_at=timezone.now())


def judge(events: int) -> dict[str, Any]:
    """One decision by the draft for each distinct call, already in memory."""
    distinct = list(calls(events))
    # Or the collector's walks over this list would count as the engine's time.
    gc.freeze()

    def work() -> None:
        layers = [Layer("organisation", load_policy(DRAFT))]
        for _, call, context in distinct:
            decide(layers, call, context)

    return _timed(work)


def run(events: int) -> dict[str, Any]:
    """The whole job, as a worker runs it."""
    org = Organisation.objects.get()
    with tenant(org):
        policy = Policy.objects.get()
        replay = Replay.objects.create(policy=policy, source=DRAFT, days=DAYS, base_version=2)
    times = _timed(lambda: job.run(org, replay.id))
    with tenant(org):
        replay = Replay.objects.get()
    assert replay.result, replay.error
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        **times,
        "peak": peak / (2**20 if sys.platform == "darwin" else 2**10),
        "calls": replay.result["calls"],
        "distinct": replay.result["distinct"],
        "undecidable": sum(gap["calls"] for gap in replay.result["undecidable"]),
        "summary": wording.summary(replay),
    }


def _timed(work: Callable[[], None]) -> dict[str, float]:
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    return {"cpu": time.process_time() - cpu, "wall": time.perf_counter() - wall}
