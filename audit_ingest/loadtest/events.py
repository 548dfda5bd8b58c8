"""Varied audit lines, byte for byte in the client's format. Seeded, and needs no Django.

source = Source(seed=1, number=42)
lines = source.lines(1000, since=yesterday, until=now)
"""

import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime
from hashlib import sha256

from audit_ingest.loadtest import vocabulary
from audit_ingest.loadtest.vocabulary import AREAS, FOLDERS, NOUNS, SUFFIXES, VERBS, Action

_FINDING_RATE = 0.01
_FAILURE_RATE = 0.06
_RESULT_RATE = 0.97


def _members(**values: object) -> str:
    return json.dumps(values)[1:-1]


class _Shape:
    """An action's JSON, written once, since `json.dumps` would be most of a line's cost."""

    def __init__(self, action: Action, *, kind: str = "tool") -> None:
        tool, method, host_tool = action.names
        self.runs = kind == "tool" and action.decision != "deny"
        self.call = _members(
            kind=kind,
            decision=action.decision,
            monitored=action.monitored,
            escalated_from="",
            status="blocked" if action.decision == "deny" else "unknown",
            tool=tool,
            method=method,
            host_tool=host_tool,
            policy_id=action.rule,
            reason=action.reason,
            layer="organisation" if action.rule else "",
        )
        self.subjects = [json.dumps(subject) for subject in action.subjects]
        self.keys = _members(args_keys=action.args_keys)
        self.coverage = _members(coverage=["deny", "ask", "mask"] if kind == "tool" else ["deny"])
        self.results = [
            _members(kind="result", decision="allow", monitored="", escalated_from="")
            + f", {_members(status=status, tool='', method='*', host_tool=host_tool)}"
            + f", {_members(policy_id='', reason='', layer='', subject='', args_keys=[])}"
            for status in ("ran", "failed")
        ]


_SHAPES = [shape for each in vocabulary.ACTIONS for shape in [_Shape(each)] * each.weight]
_PROMPT = _Shape(vocabulary.PROMPT, kind="prompt")
_AGENTS = [agent for agent, share in vocabulary.AGENTS.items() for _ in range(share)]
_CLOSE = '"evidence": "seen", "tamper_detected": false'


class Source:
    """One device's stream. The same `seed` and `number` give the same lines."""

    def __init__(
        self, *, seed: int, number: int, bundle_version: int = 1, bundle_digest: str = "0" * 64
    ) -> None:
        self._random = random.Random(f"{seed} {number}")
        self.name, self.user = f"laptop-{number:05}", f"dev{number:05}"
        self.stream = self._hex(32)
        # Of the latest line.
        self.seq, self.hash = 0, ""
        self._bundle = _members(
            mode="hosted", bundle_version=bundle_version, bundle_digest=bundle_digest
        )
        self._events = self._work()

    def lines(self, count: int, *, since: datetime, until: datetime) -> list[bytes]:
        """The next lines, evenly spread in time. A call's result may open the next lot."""
        moment, step = since.astimezone(UTC), (until - since) / max(count, 1)
        lines = []
        for _ in range(count):
            event_id, rest = next(self._events)
            self.seq += 1
            line = (
                f'{{"v": 1, "stream": "{self.stream}", "seq": {self.seq}, "prev": "{self.hash}", '
                f'"id": "{event_id}", "ts": "{moment.isoformat("T", "milliseconds")}", {rest}, '
                '"audit_chain_broken": false}'
            ).encode()
            self.hash = sha256(line).hexdigest()
            lines.append(line)
            moment += step
        return lines

    def _work(self) -> Iterator[tuple[str, str]]:
        """Conversation after conversation, mostly with one agent and in a few projects."""
        pick = self._random.choice
        agents = [pick(_AGENTS)] * 4 + [pick(_AGENTS)]
        projects = [f"/home/{self.user}/code/{pick(AREAS)}-{pick(NOUNS)}" for _ in range(3)]
        while True:
            cwd = pick(projects)
            who = _members(agent=pick(agents), user=self.user, cwd=cwd, conversation=self._hex(32))
            for _ in range(self._random.randint(1, 8)):
                yield from self._call(_PROMPT, who, cwd)
                for _ in range(self._random.randint(1, 24)):
                    yield from self._call(pick(_SHAPES), who, cwd)

    def _call(self, shape: _Shape, who: str, cwd: str) -> Iterator[tuple[str, str]]:
        chance, event_id = self._random.random, self._hex(32)
        call_id = "" if shape is _PROMPT else f"call_{self._hex(24)}"
        where = f'{who}, "call_id": "{call_id}", {self._bundle}, "dlp_scanned": true'
        findings = self._findings() if chance() < _FINDING_RATE else "[]"
        yield (
            event_id,
            f'{shape.call}, "subject": {self._subject(shape, cwd)}, {shape.keys}, {where}, '
            f'"dlp_findings": {findings}, {shape.coverage}, {_CLOSE}',
        )
        if shape.runs and chance() < _RESULT_RATE:
            yield (
                self._hex(32),
                f'{shape.results[chance() < _FAILURE_RATE]}, {where}, "dlp_findings": [], '
                f'"coverage": ["mask"], {_CLOSE}, "settles": "{event_id}"',
            )

    def _subject(self, shape: _Shape, cwd: str) -> str:
        bits = self._random.getrandbits(64)
        area, noun = AREAS[bits % len(AREAS)], NOUNS[(bits >> 8) % len(NOUNS)]
        verb, folder = VERBS[(bits >> 16) % len(VERBS)], FOLDERS[(bits >> 24) % len(FOLDERS)]
        path = f"{folder}/{area}/{verb}_{noun}.{SUFFIXES[(bits >> 32) % len(SUFFIXES)]}"
        template = shape.subjects[(bits >> 40) % len(shape.subjects)]
        number = (bits >> 44) % 10_000
        return template.format(
            cwd=cwd, path=path, area=area, noun=noun, verb=verb, n=number, hex=self._hex(12)
        )

    def _findings(self) -> str:
        detector, category = self._random.choice(vocabulary.DETECTORS)
        count = self._random.randint(1, 3)
        return json.dumps(
            [{"rule_id": detector, "category": category, "action": "detect", "count": count}]
        )

    def _hex(self, digits: int) -> str:
        return self._random.randbytes(digits // 2).hex()
