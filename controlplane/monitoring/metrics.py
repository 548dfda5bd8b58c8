"""Prometheus metrics. No label names an organisation or a device, so their number is fixed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import Error
from django.utils.module_loading import import_string
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, values
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from agent_client.version import __version__
from controlplane.fleet.models import Device
from controlplane.monitoring import services
from controlplane.orgs.models import Organisation
from controlplane.tenancy import tenant

_SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"

# Everything here has labels, and so takes no storage until `share_between_processes` has run.
COUNTED = CollectorRegistry()
REQUESTS = Counter(
    "checkrein_http_requests",
    "Requests answered.",
    ["route", "method", "status"],
    registry=COUNTED,
)
LATENCY = Histogram(
    "checkrein_http_request_duration_seconds",
    "Time until the answer began.",
    ["route"],
    buckets=(0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10),
    registry=COUNTED,
)


def share_between_processes(folder: Path) -> None:
    """Count in files there, so that whichever worker is scraped answers for all of them."""
    os.environ[_SHARED_FOLDER] = str(folder)
    values.ValueClass = values.get_value_class()  # type: ignore[no-untyped-call]


def render() -> bytes:
    counted = COUNTED
    if _SHARED_FOLDER in os.environ:
        counted = CollectorRegistry()
        MultiProcessCollector(counted)  # type: ignore[no-untyped-call]
    return generate_latest(counted) + generate_latest(_Present())


def devices() -> int:
    """Devices that are enrolled and not revoked."""
    return Device.objects.filter(revoked_at=None).count()


class _Present(Collector):
    """Read at each scrape. Every instance gives the same figures, so do not add them up."""

    def collect(self) -> Iterator[Metric]:
        build = GaugeMetricFamily("checkrein_build_info", "The version.", labels=["version"])
        build.add_metric([__version__], 1)
        yield build
        is_up = services.database_state() == "ok"
        yield GaugeMetricFamily("checkrein_database_up", "Reachable and migrated.", is_up)
        if is_up:
            with suppress(Error):
                yield from _totals()
        if settings.REDIS_URL:
            queued = services.queued_tasks()
            yield GaugeMetricFamily("checkrein_redis_up", "Redis answers.", queued is not None)
            if queued is not None:
                yield GaugeMetricFamily("checkrein_queued_tasks", "Waiting for a worker.", queued)


def _totals() -> Iterator[Metric]:
    orgs = list(Organisation.objects.all())
    yield GaugeMetricFamily("checkrein_organisations", "Organisations.", len(orgs))
    for measure in map(import_string, settings.METRICS_SUMMED_OVER_TENANTS):
        total = 0
        for org in orgs:
            with tenant(org):
                total += measure()
        yield GaugeMetricFamily(f"checkrein_{measure.__name__}", measure.__doc__ or "", total)
