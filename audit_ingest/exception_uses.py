from collections.abc import Sequence

from audit_ingest.models import Event
from controlplane.fleet.models import Device


def note_events(device: Device, events: Sequence[Event]) -> None:
    pass
