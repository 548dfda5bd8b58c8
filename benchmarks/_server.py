"""A throwaway embedded server for a benchmark."""

import json
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

_SERVER = str(Path(sys.executable).with_name("checkrein-server"))


class Server(NamedTuple):
    url: str
    key: str
    token: str

    def publish(self, policy: str) -> None:
        request = urllib.request.Request(
            f"{self.url}/api/v1/policies/default/publish",
            json.dumps({"source": policy}).encode(),
            {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"},
        )
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()


@contextmanager
def published(policy: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        variables = {"HOME": folder, "CHECKREIN_DATA": f"{folder}/data"}
        serve = [_SERVER, "serve", "--port", "0"]
        with subprocess.Popen(serve, env=variables, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                url = server.stdout.readline().split()[-1]
                create = [_SERVER, "create_org", "Bench", "--email", "a@example.com", "--json"]
                org = json.loads(subprocess.check_output(create, env=variables))
                running = Server(url, org["enrollment_key"], org["admin_token"])
                running.publish(policy)
                yield running
            finally:
                server.terminate()
