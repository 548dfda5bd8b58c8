"""For reading every event, as a backup does."""

from django.db.models import Q

from audit_ingest.store.days import DAY, between
from audit_ingest.store.partitions import is_partitioned, partitions

_PARTITIONS_A_STRETCH = 32


def stretches() -> list[Q]:
    """Conditions that between them match each event once. None touches many partitions."""
    known = sorted(partitions(), key=lambda each: each.first) if is_partitioned() else []
    starts = range(0, len(known), _PARTITIONS_A_STRETCH)
    groups = [known[start : start + _PARTITIONS_A_STRETCH] for start in starts]
    return [between(group[0].first, group[-1].end - DAY) for group in groups] or [Q()]
