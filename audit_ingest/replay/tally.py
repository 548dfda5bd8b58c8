"""Adds outcomes up into a replay's result."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from agent_client.engine.replay.compare import Change, Outcome, change_between
from agent_client.engine.replay.model import ALLOW, Gap
from audit_ingest.replay.recorded import Caller, decode
from audit_ingest.replay.sorting import Batch
from audit_ingest.store.replayed import time_of

EXAMPLES = 3
MOST_RULES = 100
_SUBJECT_CHARS = 240


@dataclass
class _Heap:
    calls: int = 0
    callers: set[str] = field(default_factory=set)
    # The newest, each of a different call.
    examples: list[Batch] = field(default_factory=list)

    def add(self, batch: Batch) -> None:
        self.calls += batch.calls
        self.callers.update(batch.callers.split(","))
        if len(self.examples) < EXAMPLES or batch.order < self.examples[-1].order:
            newest: dict[tuple[str, str], Batch] = {}
            for each in sorted([*self.examples, batch], key=lambda each: each.order):
                recorded, _ = decode(each.call)
                newest.setdefault((recorded.subject, recorded.tool), each)
            self.examples = list(newest.values())[:EXAMPLES]


_ByRule = defaultdict[Change, defaultdict[str, _Heap]]


class Tally:
    def __init__(self, callers: Sequence[Caller]) -> None:
        self._callers = callers
        self.calls = self.distinct = self._unchanged = 0
        self._changes: _ByRule = defaultdict(lambda: defaultdict(_Heap))
        self._monitored: _ByRule = defaultdict(lambda: defaultdict(_Heap))
        self._gaps: defaultdict[Gap, _Heap] = defaultdict(_Heap)
        self._monitored_gaps: defaultdict[Gap, _Heap] = defaultdict(_Heap)

    def add(self, outcome: Outcome, batch: Batch) -> None:
        self.calls += batch.calls
        if outcome.change:
            self._changes[outcome.change][outcome.rule_id].add(batch)
        elif outcome.gap:
            self._gaps[outcome.gap].add(batch)
        else:
            self._unchanged += batch.calls
        if (held := outcome.monitored) and (change := change_between(ALLOW, held.effect)):
            self._monitored[change][held.rule_id].add(batch)
        elif outcome.monitored_gap:
            self._monitored_gaps[outcome.monitored_gap].add(batch)

    def result(self) -> dict[str, Any]:
        return {
            "calls": self.calls,
            "distinct": self.distinct,
            "unchanged": self._unchanged,
            "changes": self._by_rule(self._changes),
            "undecidable": self._ranked("cause", self._gaps),
            "monitored": self._by_rule(self._monitored),
            "monitored_undecidable": self._ranked("cause", self._monitored_gaps),
        }

    def _by_rule(self, changes: _ByRule) -> list[dict[str, Any]]:
        return [
            {
                "change": change,
                **self._counts(*rules.values()),
                "rules": self._ranked("rule", rules),
                "more_rules": max(len(rules) - MOST_RULES, 0),
            }
            for change in Change
            if (rules := changes.get(change))
        ]

    def _ranked(self, label: str, heaps: dict[Any, _Heap]) -> list[dict[str, Any]]:
        ranked = sorted(heaps.items(), key=lambda item: (-item[1].calls, item[0]))
        return [
            {label: name, **self._counts(heap), "examples": list(map(self._example, heap.examples))}
            for name, heap in ranked[:MOST_RULES]
        ]

    def _counts(self, *heaps: _Heap) -> dict[str, int]:
        callers = {self._callers[int(number)] for heap in heaps for number in heap.callers}
        return {
            "calls": sum(heap.calls for heap in heaps),
            "people": len({caller.user for caller in callers}),
            "devices": len({caller.device for caller in callers}),
        }

    def _example(self, batch: Batch) -> dict[str, str]:
        recorded, _ = decode(batch.call)
        subject = recorded.subject
        return {
            "event_id": str(UUID(batch.event_id)),
            "ts": time_of(batch.ts).isoformat(),
            "user": self._callers[batch.caller].user,
            "tool": recorded.tool,
            "subject": subject[:_SUBJECT_CHARS] + "\u2026" * (len(subject) > _SUBJECT_CHARS),
        }
