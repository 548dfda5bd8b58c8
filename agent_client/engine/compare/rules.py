"""Rules that were added, removed, changed or moved."""

from collections.abc import Hashable, Iterator

from agent_client.engine.compare.change import (
    Change,
    code,
    combined,
    joined,
    listed,
    missing_from,
)
from agent_client.engine.compare.first_match import Entry, weigh
from agent_client.engine.compare.pairing import pair, unmoved
from agent_client.engine.compare.reach import reaches
from agent_client.engine.decision import Effect, Mode
from agent_client.engine.policy.model import Condition, Policy, Rule

VERBS = {
    Effect.ALLOW: "allows",
    Effect.WARN: "warns of",
    Effect.ASK: "asks before",
    Effect.DENY: "denies",
}
_GATES = ("clients", "projects", "resources")
_MAY_GO_EITHER_WAY = ", so a call may get a looser or a stricter verdict"


def compare_rules(old: Policy, new: Policy, *, is_base: bool) -> Iterator[Change]:
    pairs = pair(old.rules, new.rules, _KEYS)
    kept, paired = unmoved(pairs), set(pairs.values())
    before = [Entry(reaches(rule), is_old=True, is_new=False) for rule in old.rules]
    entries: list[Entry] = []
    after: list[Entry] = []
    done = 0
    for index, rule in enumerate(new.rules):
        entry = Entry(reaches(rule), is_old=False, is_new=True)
        after.append(entry)
        if index in pairs:
            entry.twin, before[pairs[index]].twin = before[pairs[index]], entry
        if index not in kept:
            entries.append(entry)
            continue
        entry.is_old = _conduct(rule) == _conduct(old.rules[pairs[index]])
        entries += [*before[done : pairs[index]], entry]
        entries += [] if entry.is_old else [before[pairs[index]]]
        done = pairs[index] + 1
    defaults = [policy.default_effect if is_base else Effect.ALLOW for policy in (old, new)]
    weigh([*entries, *before[done:]], *defaults)

    passed = _passed(pairs, kept)
    for index, (rule, entry) in enumerate(zip(new.rules, after, strict=True)):
        direction = combined(entry.directions | (entry.twin.directions if entry.twin else set()))
        if index not in pairs:
            summary = f"New rule {code(rule.id)} {_does(rule)}"
            if direction == "neutral" and rule.mode is Mode.ENFORCE:
                summary += ", which changes no verdict"
        else:
            phrases = list(_differences(old.rules[pairs[index]], rule, pairs[index], index))
            if index in passed:
                way, other = passed[index]
                phrases.append(f"moved {way} {code(new.rules[other].id)}")
            if not phrases:
                continue
            summary = f"Rule {code(rule.id)} {joined(phrases)}"
        summary += _MAY_GO_EITHER_WAY if direction == "mixed" else ""
        yield Change(direction, "rule", rule.id, f"{summary}.", rule.line)
    for index, rule in enumerate(old.rules):
        if index not in paired:
            direction = combined(before[index].directions)
            summary = f"Rule {code(rule.id)}, which {_does(rule)}, is removed"
            summary += _MAY_GO_EITHER_WAY if direction == "mixed" else ""
            yield Change(direction, "rule", rule.id, f"{summary}.")


def _gates(rule: Rule) -> Hashable:
    return frozenset(rule.when), *(frozenset(getattr(rule, gate)) for gate in _GATES)


def _conduct(rule: Rule) -> Hashable:
    return rule.effect, rule.mode, frozenset(rule.actions), _gates(rule)


def _own_id(rule: Rule, index: int) -> str | None:
    """A `rule-N` that comes from the position says nothing about which rule this is."""
    return None if rule.id == f"rule-{index}" else rule.id


_KEYS = (
    _own_id,
    lambda rule, _: (_conduct(rule), rule.reason),
    lambda rule, _: _conduct(rule),
    lambda rule, _: (frozenset(rule.actions), _gates(rule)),
    lambda rule, at: None if _own_id(rule, at) else (rule.effect, frozenset(rule.actions)),
    lambda rule, at: None if _own_id(rule, at) else rule.reason or rule.name or None,
    lambda rule, at: None if _own_id(rule, at) else (rule.effect, rule.actions[0], _gates(rule)),
)


def _passed(pairs: dict[int, int], kept: set[int]) -> dict[int, tuple[str, int]]:
    """For each rule that moved, which way it went and the last rule that it passed."""
    passed = {}
    for way, indexes in (("above", reversed(pairs)), ("below", iter(pairs))):
        neighbour = None
        for index in indexes:
            if index in kept:
                neighbour = index
            elif neighbour is not None and (index < neighbour) != (pairs[index] < pairs[neighbour]):
                passed[index] = way, neighbour
    return passed


def _does(rule: Rule) -> str:
    limits = [f"when {_test(condition)}" for condition in rule.when[:2]]
    limits += [f"for {gate} {listed(globs)}" for gate in _GATES if (globs := getattr(rule, gate))]
    limits += ["on further conditions"] if rule.when[2:] else []
    words = (VERBS[rule.effect], listed(rule.actions), joined(limits))
    return " ".join(filter(None, words)) + (" in monitor mode" if rule.mode is Mode.MONITOR else "")


def _test(condition: Condition) -> str:
    op = "is" if condition.op == "glob" else condition.op.replace("_", " ")
    values = listed(condition.values).replace("` and ", "` or ")
    case = "in any case" if condition.case_insensitive else ""
    return " ".join(filter(None, (code(condition.argument), op, values, case)))


def _differences(old: Rule, new: Rule, old_index: int, index: int) -> Iterator[str]:
    if old.effect is not new.effect:
        yield f"goes from {old.effect} to {new.effect}"
    if old.mode is not new.mode:
        yield "is now only monitored" if new.mode is Mode.MONITOR else "is now enforced"
    if added := missing_from(old.actions, new.actions):
        yield f"now matches {listed(added)}"
    if removed := missing_from(new.actions, old.actions):
        yield f"no longer matches {listed(removed)}"
    yield from _gate_differences(old, new)
    if old.id != new.id and (_own_id(old, old_index) or _own_id(new, index)):
        yield f"was named {code(old.id)}"
    labels = ("name", "reason", "reason_code", "reason_localized")
    if any(getattr(old, label) != getattr(new, label) for label in labels):
        yield "is reworded"


def _gate_differences(old: Rule, new: Rule) -> Iterator[str]:
    tests = {condition.argument: condition for condition in old.when}
    for condition in new.when:
        if (was := tests.pop(condition.argument, None)) is None:
            yield f"now applies only when {_test(condition)}"
        elif was != condition:
            yield f"now applies when {_test(condition)} (before, when {_test(was)})"
    if tests:
        yield f"no longer tests {listed(list(tests))}"
    for gate in _GATES:
        was_for, is_for = getattr(old, gate), getattr(new, gate)
        if not (was_for and is_for):
            if is_for:
                yield f"now applies only to {gate} {listed(is_for)}"
            elif was_for:
                yield f"now applies to all {gate}"
            continue
        if added := missing_from(was_for, is_for):
            yield f"now applies to {gate} {listed(added)} too"
        if removed := missing_from(is_for, was_for):
            yield f"no longer applies to {gate} {listed(removed)}"
