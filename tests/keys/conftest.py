import os

import pytest

from agent_client.sync import server
from tests.keys.rig import Rig, Wire


@pytest.fixture
def wire(monkeypatch):
    wire = Wire()
    monkeypatch.setattr(server, "_opener", lambda _: wire)
    # No test here cuts the power, and waiting for the disk would be most of their time.
    monkeypatch.setattr(os, "fsync", lambda _: None)
    return wire


@pytest.fixture
def rig(acme, tmp_path, wire):
    return Rig(acme, tmp_path, wire)
