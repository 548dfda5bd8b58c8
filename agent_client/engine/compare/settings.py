"""Changes to `settings` and to `tests`."""

import json
from collections.abc import Hashable, Iterator

from agent_client.engine.compare.change import Change, Direction, code, towards
from agent_client.engine.compare.pairing import pair
from agent_client.engine.policy.model import (
    AuditCapture,
    Mode,
    Policy,
    PolicyTest,
    TamperBehavior,
)
from agent_client.engine.verdict import STRICTNESS

# Each from the loosest to the strictest.
_SCALES: dict[str, tuple[object, ...]] = {
    "mode": (Mode.MONITOR, Mode.ENFORCE),
    "tamper_behavior": tuple(TamperBehavior),
    "allow_pause": (True, False),
    "audit_capture": (AuditCapture.KEYS, AuditCapture.REDACTED),
}
_CONSEQUENCES: dict[tuple[str, object], str] = {
    ("mode", Mode.MONITOR): ", so this policy stops nothing",
    ("mode", Mode.ENFORCE): ", so this policy's verdicts are enforced",
    ("allow_pause", True): ", so users may pause the guard",
    ("allow_pause", False): ", so nobody may pause the guard",
    ("audit_capture", AuditCapture.KEYS): ", so events leave out the command, path or URL",
    ("audit_capture", AuditCapture.REDACTED): ", so events hold the command, path or URL",
}
_BASE_ONLY = ", which counts only in a baseline"


def compare_settings(old: Policy, new: Policy, *, is_base: bool) -> Iterator[Change]:
    yield from _compare_defaults(old, new, is_base)
    for name, scale in _SCALES.items():
        before, after = getattr(old.settings, name), getattr(new.settings, name)
        if before == after:
            continue
        if name == "audit_capture" and not is_base:
            yield _setting("neutral", name, old, new, _BASE_ONLY)
        else:
            direction = towards(scale.index(before), scale.index(after))
            yield _setting(direction, name, old, new, _CONSEQUENCES.get((name, after), ""))


def _compare_defaults(old: Policy, new: Policy, is_base: bool) -> Iterator[Change]:
    before, after = old.default_effect, new.default_effect
    changed = [
        name
        for name in ("default_action", "default_on_empty")
        if getattr(old.settings, name) != getattr(new.settings, name)
    ]
    if is_base and before is not after:
        name = "default_action" if after is new.settings.default_action else "default_on_empty"
        summary = f"The verdict when no rule matches goes from {before} to {after}."
        yield Change(towards(STRICTNESS[before], STRICTNESS[after]), "setting", name, summary)
        changed = [other for other in changed if other != name]
    for name in changed:
        yield _setting("neutral", name, old, new, ", to no effect yet" if is_base else _BASE_ONLY)


def _setting(direction: Direction, name: str, old: Policy, new: Policy, remark: str) -> Change:
    values = (getattr(policy.settings, name) for policy in (old, new))
    before, after = ("unset" if value is None else str(value).lower() for value in values)
    return Change(direction, "setting", name, f"`{name}` goes from {before} to {after}{remark}.")


def compare_tests(old: Policy, new: Policy) -> Iterator[Change]:
    """A test changes no verdict, but one that is dropped or weakened no longer holds one."""
    keys = (lambda test, _: (_call(test), test.expect, test.rule_id), lambda test, _: _call(test))
    pairs = pair(old.tests, new.tests, keys)
    for index, test in enumerate(new.tests):
        name = _name(test)
        was = old.tests[pairs[index]] if index in pairs else None
        direction: Direction = "neutral"
        if was is None:
            summary = f"New test {code(name)} expects {test.expect}."
        elif was.expect != test.expect:
            direction = "looser" if _rank(test) < _rank(was) else "neutral"
            summary = f"Test {code(name)} now expects {test.expect}, not {was.expect}."
        elif was.rule_id != test.rule_id:
            rule = f"the rule {code(test.rule_id)}" if test.rule_id else "no particular rule"
            summary = f"Test {code(name)} now expects {rule}."
        else:
            continue
        yield Change(direction, "test", name, summary, test.line)
    paired = set(pairs.values())
    for index, test in enumerate(old.tests):
        if index not in paired:
            summary = f"Test {code(_name(test))}, which expects {test.expect}, is removed."
            yield Change("looser" if _rank(test) else "neutral", "test", _name(test), summary)


def _call(test: PolicyTest) -> Hashable:
    call = test.call
    return call.tool, json.dumps(call.arguments, sort_keys=True), call.host, call.cwd, test.platform


def _rank(test: PolicyTest) -> int:
    return ("allow", "warn", "mask", "ask", "deny").index(test.expect)


def _name(test: PolicyTest) -> str:
    """Never the call itself, which may hold a sample secret."""
    return test.name or f"{test.call.tool} on line {test.line}"
