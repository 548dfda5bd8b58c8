"""Each release's code, taken from git."""

import shutil
import subprocess
from pathlib import Path

import pytest

RELEASES = {"0.1.0": "f50be3a"}
PACKAGES = ("agent_client", "audit_ingest", "bundles", "controlplane", "frontend")


@pytest.fixture(params=RELEASES)
def release(request, tmp_path):
    archive = tmp_path / "release.tar"
    command = ["git", "archive", "-o", archive, RELEASES[request.param], *PACKAGES]
    if subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True).returncode:
        pytest.skip("needs the repository's history")
    shutil.unpack_archive(archive, tmp_path / "release")
    return request.param, {"PYTHONPATH": str(tmp_path / "release")}
