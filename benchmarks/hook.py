"""The registered hook command against a bare interpreter, started turn by turn in one run."""

import json
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from agent_client.audit.events import make_event
from agent_client.audit.journal import Journal
from agent_client.engine.decision import Decision, Effect
from agent_client.engine.packs.catalog import pack_ids
from agent_client.home import Home
from agent_client.hosts import HOSTS
from agent_client.install.commands import hook_command
from agent_client.posture import read_posture
from agent_client.resident import control
from agent_client.sync.enrollment import enroll
from benchmarks._machine import machine
from benchmarks._server import published

ROUNDS, COLD_ROUNDS, LOGGED_EVENTS = 1000, 15, 100_000
BASELINE = [sys.executable, "-I", "-S", "-c", "pass"]
# Each with the hook's exit status. The number keeps any cache from answering.
COMMANDS = [
    ("git status --short src/{}", 0),
    ("pytest -q tests/test_{}.py 2>&1 | tail -20", 0),
    ('git add -A && git commit -m "Stop using rm -rf in step {}"', 0),
    ("grep -rn 'TODO {}' src | head", 0),
    ("cd web && npm run build -- --seed {}", 0),
    ("kubectl -n team-{} get pods -o wide", 0),
    ("docker compose logs --tail {} api", 0),
    ("git reset --hard HEAD~{}", 2),
]


def run() -> None:
    policy = f"""
rules: [{{deny: 'git_push:main'}}, {{allow: '*'}}]
packs: {{enabled: {json.dumps(sorted(pack_ids()))}}}
detectors: {{secret: block}}
"""
    print("Every pack and detector is on. Times are in ms.")
    print(f"{'':<34}{'median':>8}{'p99':>8}{'python':>8}{'ratio':>7}{'paired':>8}")
    with machine() as local, machine() as online, machine() as offline:
        local.policy.write_text(policy)
        with published(policy) as server:
            enroll(offline, key=server.key, url=server.url, force=False)
        _fill_log(offline)
        with published(policy) as server:
            enroll(online, key=server.key, url=server.url, force=False)
            homes = {
                "Local, warm": local,
                "Enrolled, warm, uploading": online,
                f"Offline, {LOGGED_EVENTS:,} events queued": offline,
            }
            _measure(homes, ROUNDS)
        _measure({"Local, no resident": local}, COLD_ROUNDS, before=control.stop)
        memory = subprocess.check_output(["ps", "-o", "rss=", "-p", str(control.ping(offline))])
        print(f"With that queue, the resident holds {int(memory) / 1024:.0f} MB.")


def _fill_log(home: Home) -> None:
    posture, decision = read_posture(home), Decision(Effect.ALLOW, subject="git status")
    with closing(Journal(home)) as journal:
        for _ in range(LOGGED_EVENTS):
            journal.record(make_event(decision, posture, kind="tool"), posture.device)


def _measure(
    homes: dict[str, Home], rounds: int, before: Callable[[Home], object] = lambda _: None
) -> None:
    """The set-ups take turns, so that a slow spell of the machine hits them all alike."""
    for home in homes.values():
        home.path.with_name("project").mkdir(exist_ok=True)
        control.start_and_wait(home)
    pairs: dict[str, list[tuple[float, float]]] = {label: [] for label in homes}
    for number in range(rounds):
        for label, home in homes.items():
            before(home)
            pairs[label].append(_time_pair(home, number))
    for label, times in pairs.items():
        bare, hook = zip(*times, strict=True)
        median, baseline = statistics.median(hook), statistics.median(bare)
        p99 = statistics.quantiles(hook, n=100, method="inclusive")[-1]
        # Steadier than the ratio of the medians, on a machine whose speed jumps between levels.
        paired = statistics.median(ours / theirs for theirs, ours in times)
        ratios = f"{median / baseline:>7.2f}{paired:>8.2f}"
        print(f"{label:<34}{median:>8.1f}{p99:>8.1f}{baseline:>8.1f}{ratios}")


def _time_pair(home: Home, number: int) -> tuple[float, float]:
    """The bare interpreter, then the hook."""
    command = shlex.split(hook_command(HOSTS["claude-code"], home))
    project = home.path.with_name("project")
    line, status = COMMANDS[number % len(COMMANDS)]
    call = {"tool_name": "Bash", "tool_input": {"command": line.format(number)}}
    stdin = json.dumps({"hook_event_name": "PreToolUse", "cwd": str(project), **call})
    return _time(BASELINE, stdin, project, 0), _time(command, stdin, project, status)


def _time(command: list[str], stdin: str, cwd: Path, status: int) -> float:
    environment = {"HOME": str(cwd.parent), "PATH": "/usr/bin:/bin"}
    started = time.perf_counter()
    result = subprocess.run(
        command, input=stdin.encode(), cwd=cwd, env=environment, capture_output=True
    )
    elapsed = time.perf_counter() - started
    if result.returncode != status:
        raise RuntimeError(f"The hook gave the wrong answer to {stdin}: {result}")
    return elapsed * 1000
