from typing import Any

from controlplane.fleet.models import Device


def grants_for(device: Device) -> list[dict[str, Any]]:
    return []
