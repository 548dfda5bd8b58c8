"""Changes to the built-in detectors and to `dlp_rules`."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace

from agent_client.engine.compare.change import (
    Change,
    Direction,
    code,
    combined,
    joined,
    listed,
    missing_from,
    towards,
)
from agent_client.engine.compare.pairing import pair
from agent_client.engine.decision import Mode
from agent_client.engine.dlp.model import DlpAction, DlpRule, Scope
from agent_client.engine.policy.detector_schema import ALL
from agent_client.engine.policy.model import Policy

_RANKS = {DlpAction.OFF: 0, DlpAction.DETECT: 1, DlpAction.MASK: 2, DlpAction.BLOCK: 3}
_Difference = tuple[Direction, str]


def compare_detectors(old: Policy, new: Policy, *, is_base: bool) -> Iterator[Change]:
    """Detectors that change alike are reported together."""
    if old.detectors == new.detectors:
        return
    from agent_client.engine.dlp.catalogue import DETECTORS

    default = DlpAction.DETECT if is_base else DlpAction.OFF
    alike: dict[_Difference, list[str]] = defaultdict(list)
    for name in DETECTORS:
        before, after = (policy.detectors.rule_for(name, default) for policy in (old, new))
        direction, phrases = _weigh(before, after)
        if phrases and DlpAction.OFF is not max(
            before.action, after.action, key=_RANKS.__getitem__
        ):
            alike[direction, joined(phrases)].append(name)
    for (direction, phrase), names in alike.items():
        categories = {DETECTORS[name].category for name in names}
        subject = names[0] if len(names) == 1 else min(categories) if len(categories) == 1 else ALL
        whole = [name for name, each in DETECTORS.items() if subject in (ALL, each.category)]
        if len(names) == 1:
            who = f"Detector {code(subject)}"
        elif names == whole:
            who = "Every detector" if subject == ALL else f"Every {code(subject)} detector"
        else:
            who = f"Each of the detectors {listed(names)}"
        yield Change(direction, "detector", subject, f"{who} {phrase}.")
    if not alike:
        yield Change("neutral", "detector", ALL, "`detectors` is rewritten, to the same effect.")


def compare_dlp_rules(old: Policy, new: Policy) -> Iterator[Change]:
    """Every DLP rule has its say, so their order does not matter."""
    keys = (_own_id, lambda rule, _: replace(rule, id=""), lambda rule, _: rule.pattern)
    pairs = pair(old.dlp_rules, new.dlp_rules, keys)
    for index, rule in enumerate(new.dlp_rules):
        if index not in pairs:
            direction: Direction = "stricter" if _rank(rule) > 1 else "neutral"
            summary = f"New DLP rule {code(rule.id)} {_does(rule)}."
            yield Change(direction, "dlp_rule", rule.id, summary)
            continue
        was = old.dlp_rules[pairs[index]]
        direction, phrases = _weigh(was, rule)
        if was.id != rule.id and (_own_id(was, pairs[index]) or _own_id(rule, index)):
            phrases.append(f"was named {code(was.id)}")
        if phrases:
            yield Change(
                direction, "dlp_rule", rule.id, f"DLP rule {code(rule.id)} {joined(phrases)}."
            )
    paired = set(pairs.values())
    for index, rule in enumerate(old.dlp_rules):
        # Even one that only detects keeps what it matches out of the audit log.
        if index not in paired:
            summary = f"DLP rule {code(rule.id)}, which {_does(rule)}, is removed."
            yield Change("looser", "dlp_rule", rule.id, summary)


def _own_id(rule: DlpRule, index: int) -> Hashable:
    return None if rule.id == f"dlp-{index}" else rule.id


def _does(rule: DlpRule) -> str:
    mode = " in monitor mode" if rule.mode is Mode.MONITOR else ""
    return f"{rule.action}s {code(rule.pattern)}{mode}"


def _rank(rule: DlpRule) -> int:
    return _RANKS[DlpAction.DETECT if rule.mode is Mode.MONITOR else rule.action]


def _weigh(old: DlpRule, new: DlpRule) -> tuple[Direction, list[str]]:
    phrases = []
    if old.action is not new.action:
        phrases.append(f"goes from {old.action} to {new.action}")
    if old.mode is not new.mode:
        phrases.append("is now only monitored" if new.mode is Mode.MONITOR else "is now enforced")
    reach = list(_reach_differences(old, new))
    phrases += [phrase for _, phrase in reach]
    before, after = _rank(old), _rank(new)
    directions = [towards(before, after)]
    # Between a rule that stops nothing and one that does, where either looks does not matter.
    if before == after or min(before, after) > 1:
        directions += [direction for direction, _ in reach]
    labels = ("name", "category", "description", "reason", "region")
    if any(getattr(old, label) != getattr(new, label) for label in labels):
        phrases.append("is reworded")
    return combined(directions), phrases


def _reach_differences(old: DlpRule, new: DlpRule) -> Iterator[_Difference]:
    if old.pattern != new.pattern:
        yield "mixed", f"now looks for {code(new.pattern)}, not {code(old.pattern)}"
    before, after = (rule.scopes or tuple(Scope) for rule in (old, new))
    if added := missing_from(before, after):
        yield "stricter", f"now looks at {listed(added)}"
    if removed := missing_from(after, before):
        yield "looser", f"no longer looks at {listed(removed)}"
    if added := missing_from(old.exempt_paths, new.exempt_paths):
        yield "looser", f"now exempts {listed(added)}"
    if removed := missing_from(new.exempt_paths, old.exempt_paths):
        yield "stricter", f"no longer exempts {listed(removed)}"
    # An exempt value looks like a secret, and may be one, so it is counted and not quoted.
    if added := missing_from(old.exempt_values, new.exempt_values):
        yield "looser", f"exempts {len(added):,} more {_values(added)}"
    if removed := missing_from(new.exempt_values, old.exempt_values):
        yield "stricter", f"no longer exempts {len(removed):,} {_values(removed)}"
    yield from _context_differences(old, new)


def _values(values: list[str]) -> str:
    return "value" if len(values) == 1 else "values"


def _context_differences(old: DlpRule, new: DlpRule) -> Iterator[_Difference]:
    if old.context_required and new.context_required:
        if added := missing_from(old.context_keywords, new.context_keywords):
            yield "stricter", f"now matches near {listed(added)}"
        if removed := missing_from(new.context_keywords, old.context_keywords):
            yield "looser", f"no longer matches near {listed(removed)}"
    elif new.context_required:
        yield "looser", f"now matches only near {listed(new.context_keywords)}"
    elif old.context_required:
        yield "stricter", "no longer needs a keyword nearby"
