"""Runs every layer's DLP rules and detectors over some texts."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from agent_client.engine.decision import Finding
from agent_client.engine.dlp import builtin
from agent_client.engine.dlp.arguments import Placed, replace_texts
from agent_client.engine.dlp.model import DlpAction, DlpRule, Scope
from agent_client.engine.dlp.spans import Cover, cover, keeping_json
from agent_client.engine.errors import OutOfTime, check_deadline
from agent_client.engine.layer import Layer
from agent_client.engine.text.regexes import Span

CONTEXT_CHARS = 100
# The share of the time left that detectors may take when all they do is detect.
_DETECTING_SHARE = 0.4
_LOOSENESS = {action: rank for rank, action in enumerate(DlpAction)}


class _Sighting(NamedTuple):
    place: Placed
    span: Span
    value: str
    is_unquoted: bool


@dataclass(slots=True)
class Hit:
    """Everything that one rule matched in one call."""

    rule: DlpRule
    count: int = 0
    spans: dict[Placed, list[Span]] = field(default_factory=dict)
    # Matches in what the shell makes of a line, as in `AB-"12"`. A mask cannot reach these.
    unquoted_spans: dict[Placed, list[Span]] = field(default_factory=dict)

    @property
    def finding(self) -> Finding:
        return Finding(self.rule.id, self.rule.category, self.rule.action.value, self.count)

    @property
    def reason(self) -> str:
        what = self.rule.description or self.rule.name
        return self.rule.reason or f"This holds sensitive data{f' ({what})' if what else ''}."

    def values(self) -> Iterator[str]:
        places = (*self.unquoted_spans.items(), *self.spans.items())
        return (text[start:end] for (text, _), spans in places for start, end in spans)


class Scan:
    """Raises `OutOfTime`, unless all that it failed to finish is detectors that only detect."""

    def __init__(
        self,
        layers: Sequence[Layer],
        scope: Scope | None,
        texts: Iterable[Placed],
        deadline: float,
        *,
        unquoted: Iterable[Placed] = (),
        stays_within: Callable[[tuple[str, ...]], bool] = lambda exempt_paths: False,
        must_finish: bool = False,
    ) -> None:
        self._layers, self._scope, self._deadline = layers, scope, deadline
        self._stays_within = stays_within
        self._repeats = Counter(texts)
        self._places = [(place, False) for place in self._repeats]
        self._places += [(place, True) for place in unquoted]
        custom = [
            [rule for rule in layer.policy.dlp_rules if rule.looks_at(scope)] for layer in layers
        ]
        has_builtin = any(
            builtin.looks_at(layer.policy, scope, is_base=position == 0)
            for position, layer in enumerate(layers)
        )
        # Whether there was something to look for, and it was looked for everywhere.
        self.is_complete = has_builtin or any(custom)
        sighted = self._run_detectors(must_finish) if has_builtin else {}
        # For each layer.
        self.hits = [
            list(self._layer_hits(position, rules, sighted))
            for position, rules in enumerate(custom)
        ]

    def findings(self) -> tuple[Finding, ...]:
        """Where several layers have one detector on, it is reported once, at its strictest."""
        hits = sorted(self.all_hits(), key=lambda hit: _LOOSENESS[hit.rule.action])
        first: dict[tuple[str, str], Hit] = {}
        for hit in hits:
            first.setdefault((hit.rule.id, hit.rule.pattern), hit)
        return tuple(hit.finding for hit in first.values())

    def all_hits(self) -> list[Hit]:
        return [hit for own in self.hits for hit in own]

    def intervening_hits(self) -> list[Hit]:
        """Those that mask or block, outside monitor mode."""
        pairs = zip(self._layers, self.hits, strict=True)
        return [
            hit
            for layer, own in pairs
            for hit in own
            if hit.rule.intervenes and layer.enforces_rule(hit.rule.id)
        ]

    def _run_detectors(self, must_finish: bool) -> dict[str, list[_Sighting]]:
        if must_finish:
            return self._sight(None, self._deadline)
        now = time.monotonic()
        try:
            return self._sight(None, now + (self._deadline - now) * _DETECTING_SHARE)
        except OutOfTime:
            self.is_complete = False
        needed = frozenset(
            rule.id
            for position, layer in enumerate(self._layers)
            for rule in builtin.builtin_rules(layer.policy, is_base=position == 0).values()
            if layer.enforces and rule.intervenes and rule.looks_at(self._scope)
        )
        return self._sight(needed, self._deadline) if needed else {}

    def _sight(self, wanted: frozenset[str] | None, deadline: float) -> dict[str, list[_Sighting]]:
        sighted = defaultdict(list)
        for place, is_unquoted in self._places:
            check_deadline(deadline)
            for match in builtin.find_values(*place, deadline, wanted):
                sighting = _Sighting(place, (match.start, match.end), match.value, is_unquoted)
                sighted[match.detector_id].append(sighting)
        return sighted

    def _layer_hits(
        self, position: int, custom: list[DlpRule], sighted: dict[str, list[_Sighting]]
    ) -> Iterator[Hit]:
        layer = self._layers[position]
        found = [(rule, self._run_pattern(rule)) for rule in custom]
        if sighted:
            rules = builtin.builtin_rules(layer.policy, is_base=position == 0)
            found += [(rules[name], seen) for name, seen in sighted.items() if name in rules]
        for rule, sightings in found:
            if not sightings or not rule.looks_at(self._scope):
                continue
            if rule.exempt_paths and self._stays_within(rule.exempt_paths):
                continue
            if rule.id in layer.lifted:
                rule = replace(rule, action=DlpAction.DETECT)
            if (hit := self._gather(rule, sightings)).count:
                yield hit

    def _run_pattern(self, rule: DlpRule) -> list[_Sighting]:
        sightings = []
        for place, is_unquoted in self._places:
            check_deadline(self._deadline)
            for start, end in find(rule, *place, self._deadline):
                sightings.append(_Sighting(place, (start, end), place[0][start:end], is_unquoted))
        return sightings

    def _gather(self, rule: DlpRule, sightings: list[_Sighting]) -> Hit:
        hit, is_exempt = Hit(rule), None
        if rule.exempt_values:
            from agent_client.engine.dlp.exemptions import value_test

            is_exempt = value_test(rule.exempt_values)
        for place, span, value, is_unquoted in sightings:
            check_deadline(self._deadline)
            if not (is_exempt and is_exempt(value)):
                (hit.unquoted_spans if is_unquoted else hit.spans).setdefault(place, []).append(
                    span
                )
                hit.count += 0 if is_unquoted else self._repeats[place]
        hit.count = hit.count or len(set(hit.values()))
        return hit


def find(rule: DlpRule, text: str, key: str, deadline: float) -> list[Span]:
    """Where a custom rule matches."""
    spans = rule.regex.spans(text, deadline) if rule.regex else []
    if not spans or not rule.context_required:
        return spans
    keywords = [keyword.casefold() for keyword in rule.context_keywords]
    kept = []
    for start, end in spans:
        check_deadline(deadline)
        nearby = f"{key}\n{text[max(0, start - CONTEXT_CHARS) : end + CONTEXT_CHARS]}".casefold()
        if any(keyword in nearby for keyword in keywords):
            kept.append((start, end))
    return kept


def mask(value: Any, hits: Iterable[Hit]) -> Any:
    """A copy of what was scanned, with a placeholder for each match."""
    covers: dict[Placed, list[Cover]] = defaultdict(list)
    for hit in hits:
        # The placeholder may land in a shell line, so it holds nothing that a shell would run.
        placeholder = f"[REDACTED-{re.sub(r'[^A-Za-z0-9_.-]', '-', hit.rule.id)}]"
        for place, spans in hit.spans.items():
            covers[place] += [(start, end, placeholder) for start, end in spans]
    replacements = {
        (text, key): cover(text, keeping_json(text, ranges))
        for (text, key), ranges in covers.items()
    }
    return replace_texts(value, replacements)
