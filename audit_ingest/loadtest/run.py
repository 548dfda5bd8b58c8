"""One run. What is compared is timed in alternating turns, so that noise falls on both sides."""

import os
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from itertools import cycle, islice
from typing import Any

from django.conf import settings
from django.db import connection

from agent_client.limits import BATCH_EVENTS
from audit_ingest import rollups
from audit_ingest.loadtest import reckoning
from audit_ingest.loadtest.devices import SimulatedDevice
from audit_ingest.loadtest.raw_copy import RawCopy, raw_copy
from audit_ingest.loadtest.scratch import scratch_organisation, task_queue
from audit_ingest.loadtest.wire import Meter, Request, Sender, message
from audit_ingest.loadtest.workers import celery_worker, web_workers
from bundles.models import Assignment
from controlplane.fleet.models import Device
from controlplane.orgs.models import Organisation
from controlplane.policies.models import Policy

Report = dict[str, Any]

_SMALL_BATCH = 5
# Long enough that the end of a turn, when some connections are idle, weighs little.
_LONGEST_TURN_SECONDS = 2.0
_POLL_TURN_SECONDS = 0.25
# Connecting would be much of the cost of both sides, and flatter their ratio.
_POLLS_A_CONNECTION = 25
_HEALTHZ = Request(message("GET", "/healthz", {}), 200)


@dataclass(frozen=True, kw_only=True)
class Plan:
    seconds: float
    workers: int
    devices: int
    connections: int
    copy_connections: int
    # Whether to start a Celery worker, where there is Redis.
    celery: bool


def run(plan: Plan, *, say: Callable[[str], None]) -> Report:
    with scratch_organisation() as (org, key):
        with (
            task_queue(org) as queue,
            celery_worker(queue=queue) if plan.celery else nullcontext(),
            web_workers(plan.workers, queue=queue) as port,
            raw_copy(plan.copy_connections) as yardstick,
        ):
            say(f"Enrolling {plan.devices:,} devices in a scratch organisation.")
            fleet = _Fleet(plan, Sender(port), key)
            _analyse_fleet()
            say("Sending full batches.")
            report = fleet.full_batches(0.6 * plan.seconds, yardstick)
            say(f"Sending batches of {_SMALL_BATCH}.")
            report |= fleet.small_batches(0.2 * plan.seconds)
            say("Polling.")
            report |= fleet.polls(0.2 * plan.seconds)
        say("Counting what was stored, then removing it.")
        unfolded = reckoning.unfolded_calls()
        rollups.fold_pending()
        return {
            **report,
            **reckoning.against_receipts(fleet.devices),
            "resent_batches": fleet.resent,
            "throttled": len(fleet.sender.refusals),
            "rollups_match": reckoning.rollups_match(),
            "calls_counted_afterwards": unfolded,
            "setup": asdict(plan) | _circumstances(plan),
        }


class _Fleet:
    def __init__(self, plan: Plan, sender: Sender, key: str) -> None:
        seed = secrets.randbits(64)
        self.devices = [SimulatedDevice(seed=seed, number=n) for n in range(plan.devices)]
        self.sender, self.resent = sender, 0
        # A device keeps to one lane, so its batches arrive in order.
        self._lanes = [self.devices[n :: plan.connections] for n in range(plan.connections)]
        self._next_up = [cycle(lane) for lane in self._lanes]
        sender.send([[device.enrollment(key) for device in lane] for lane in self._lanes])
        sender.send([[device.first_poll() for device in lane] for lane in self._lanes])

    def full_batches(self, seconds: float, yardstick: RawCopy | None) -> Report:
        ingest, copy_seconds = Meter(), 0.0
        for meter, depth in self._turns(seconds, ingest):
            lanes: list[list[Request]] = []
            stretches = []
            for devices in self._next_up:
                lanes.append([])
                for device in islice(devices, depth):
                    lanes[-1].append(device.batch(BATCH_EVENTS))
                    last = device.source.seq
                    stretches.append((device.source.stream, last - BATCH_EVENTS + 1, last))
            self.sender.send(lanes, meter)
            copied_in = yardstick.load(stretches) if yardstick else 0
            copy_seconds += copied_in if meter is ingest else 0
            self._resend(lanes[0][:1])
        self._race(BATCH_EVENTS)
        events = BATCH_EVENTS * len(ingest.latencies)
        return {
            "events_per_s": round(events / ingest.seconds),
            "copy_rows_per_s": round(events / copy_seconds) if yardstick else None,
            "copy_skipped": None if yardstick else "SQLite has no COPY. Set DATABASE_URL.",
            "ingest_to_copy": round(copy_seconds / ingest.seconds, 3) if yardstick else None,
            "full_batches": _summary(ingest, BATCH_EVENTS),
        }

    def small_batches(self, seconds: float) -> Report:
        ingest = Meter()
        for meter, depth in self._turns(seconds, ingest):
            lanes = [
                [device.batch(_SMALL_BATCH) for device in islice(devices, depth)]
                for devices in self._next_up
            ]
            self.sender.send(lanes, meter)
            self._resend(lanes[0][::10])
        self._race(_SMALL_BATCH)
        return {"small_batches": _summary(ingest, _SMALL_BATCH)}

    def polls(self, seconds: float) -> Report:
        polls, health = Meter(), Meter()
        asking = [cycle([device.unchanged_poll for device in lane]) for lane in self._lanes]
        sides = [(polls, asking), (health, [cycle([_HEALTHZ]) for _ in self._lanes])]
        pairs = max(round(seconds / 2 / _POLL_TURN_SECONDS), 1)
        for _ in range(pairs):
            for meter, lanes in sides:
                until = time.monotonic() + seconds / 2 / pairs
                timed = [_until(until, lane) for lane in lanes]
                self.sender.send(timed, meter, reuse=_POLLS_A_CONNECTION)
            sides.reverse()
        return {
            "polls_per_s": round(polls.per_second),
            "healthz_per_s": round(health.per_second),
            "poll_to_healthz": round(polls.per_second / health.per_second, 3),
        }

    def _turns(self, seconds: float, meter: Meter) -> Iterator[tuple[Meter, int]]:
        """A meter, and the batches for each lane. The first turn only warms up and sets a pace."""
        until, pace = time.monotonic() + seconds, Meter()
        yield pace, 1
        while not meter.latencies or time.monotonic() < until:
            turn = min(seconds / 4, _LONGEST_TURN_SECONDS)
            yield meter, max(round(pace.per_second * turn / len(self._lanes)), 1)
            pace = meter

    def _resend(self, batches: Sequence[Request]) -> None:
        """As after a lost acknowledgement. Not timed."""
        self.sender.send([batches])
        self.resent += len(batches)

    def _race(self, size: int) -> None:
        """A resend that arrives beside its original. Not timed."""
        self.sender.send([[self.devices[0].batch(size)]] * 2)
        self.resent += 1


def _analyse_fleet() -> None:
    """As autovacuum would within a minute. Until then, a poll's plan may be for empty tables."""
    if connection.vendor == "postgresql":
        tables = (model._meta.db_table for model in (Organisation, Policy, Device, Assignment))
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(tables)}")


def _until(moment: float, requests: Iterable[Request]) -> Iterator[Request]:
    for request in requests:
        yield request
        if time.monotonic() >= moment:
            return


def _summary(meter: Meter, size: int) -> Report:
    return {
        "size": size,
        "batches": len(meter.latencies),
        "batches_per_s": round(meter.per_second, 1),
        "events_per_s": round(size * meter.per_second),
        **{f"p{n}_ms": meter.milliseconds(n / 100) for n in (50, 95, 99)},
    }


def _rollups_by(plan: Plan) -> str:
    if plan.celery:
        return "a Celery worker of the run's own, during the timing"
    if settings.REDIS_URL:
        return "the command itself, after the timing"
    return "the web workers, during the timing"


def _circumstances(plan: Plan) -> Report:
    version = ".".join(map(str, connection.get_database_version()))
    report = {
        "cpus": os.cpu_count(),
        "database": f"{connection.display_name} {version}",
        "rollups_by": _rollups_by(plan),
    }
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            for name in ("fsync", "synchronous_commit", "shared_buffers"):
                cursor.execute("SELECT current_setting(%s)", [name])
                report[name] = cursor.fetchone()[0]
    return report
