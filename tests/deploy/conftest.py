import json
import os
import shutil
import subprocess

import pytest

from tests.support.programs import REPOSITORY, missing


@pytest.fixture(scope="session")
def tool(tmp_path_factory):
    """Runs a program that .ci/run installs, or one on PATH, with a throwaway HOME."""
    folders = [REPOSITORY / ".tools" / name / "bin" for name in ("deploy", "linters")]
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])

    def run(name, *arguments, status=0, **variables):
        result = subprocess.run(
            [run.find(name), *map(str, arguments)],
            env={"HOME": str(tmp_path_factory.mktemp("home")), "PATH": path, **variables},
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result

    run.find = lambda name: shutil.which(name, path=path) or missing(name)
    return run


@pytest.fixture
def deploy(tmp_path):
    """A copy of deploy/, without any .env of the developer's."""
    ignore = shutil.ignore_patterns(".env")
    return shutil.copytree(REPOSITORY / "deploy", tmp_path / "deploy", ignore=ignore)


@pytest.fixture
def compose(tool, deploy):
    """Follows the manual's first step, and returns the services as Compose reads them."""

    def services(url, added=""):
        tool("sh", deploy / "compose/make-env", url)
        with (deploy / "compose/.env").open("a") as env:
            env.write(added)
        file = deploy / "compose/compose.yaml"
        read = tool("docker-compose", "-f", file, "config", "--format", "json")
        assert read.stderr == ""
        return json.loads(read.stdout)["services"]

    return services
