"""From the answer to a publish until the real hook enforces it, with nobody running `sync`."""

import json
import random
import shlex
import statistics
import subprocess
import time

from agent_client.home import Home
from agent_client.hosts import HOSTS
from agent_client.install.commands import hook_command
from agent_client.resident import control
from agent_client.sync.enrollment import enroll
from benchmarks._machine import machine
from benchmarks._server import published

ROUNDS, BETWEEN_CALLS, LONGEST_PAUSE = 25, 0.1, 4


def run() -> None:
    pauses, delays = random.Random(0), []
    with machine() as home, published(_denying(0)) as server:
        enroll(home, key=server.key, url=server.url, force=False)
        control.start_and_wait(home)
        _is_denied(home, 0)
        for number in range(1, ROUNDS + 1):
            # Every fifth round publishes just after a poll, which is the worst moment.
            time.sleep(pauses.uniform(0, LONGEST_PAUSE) if number % 5 != 1 else 0)
            server.publish(_denying(number))
            started = time.monotonic()
            while not _is_denied(home, number):
                time.sleep(BETWEEN_CALLS)
            delays.append(time.monotonic() - started)
    print(f"{ROUNDS} publishes: median {statistics.median(delays):.1f} s, most {max(delays):.1f} s")


def _denying(number: int) -> str:
    return f"rules: [{{deny: 'Bash:tool{number}'}}, {{allow: '*'}}]"


def _is_denied(home: Home, number: int) -> bool:
    call = {"tool_name": "Bash", "tool_input": {"command": f"tool{number}"}}
    stdin = json.dumps({"hook_event_name": "PreToolUse", "cwd": str(home.path.parent), **call})
    command = shlex.split(hook_command(HOSTS["claude-code"], home))
    environment = {"HOME": str(home.path.parent), "PATH": "/usr/bin:/bin"}
    result = subprocess.run(command, input=stdin.encode(), env=environment, capture_output=True)
    return result.returncode == 2
