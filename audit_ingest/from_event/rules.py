"""Changes a draft so that it gives one call the wanted effect, and has the engine confirm it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from django.core.exceptions import ValidationError

from agent_client.allowances.grants import SIGNED_LAYERS, can_be_lifted
from agent_client.engine import policy as engine
from agent_client.engine.decision import Effect, Mode
from agent_client.engine.layer import Layer
from agent_client.engine.packs.judge import judge_packs
from agent_client.engine.replay.model import Gap
from agent_client.engine.rules.judge import rule_verdicts
from agent_client.engine.rules.operation import Operation
from agent_client.engine.verdict import DEFAULT_RULE, STRICTNESS, Verdict, strictest
from agent_client.yaml_edit.document import Document
from audit_ingest.from_event.calls import Rebuilt, lacking
from audit_ingest.from_event.matches import CALL, Match, exact_rule, list_matches, whole_line_rule
from controlplane.policies import layers
from controlplane.policies.draft_edits import read_source, require_free_id
from controlplane.policies.models import Policy

EFFECTS = (Effect.DENY, Effect.ASK, Effect.ALLOW)
_VERBS = {
    Effect.DENY: "denies",
    Effect.ASK: "asks about",
    Effect.WARN: "warns about",
    Effect.ALLOW: "allows",
}
_ACTIONS = ("packs", "actions")
_MOST_RULES = 20

Rule = dict[str, Any]


@dataclass(frozen=True)
class Edit:
    source: str
    summary: str
    # What it also does, or leaves undone.
    cautions: list[str]


def with_rule(
    call: Rebuilt,
    policy: Policy,
    source: str,
    *,
    effect: str,
    match: str = CALL,
    rule_id: str = "",
    reason: str = "",
) -> Edit:
    if effect not in EFFECTS:
        raise ValidationError("The effect must be `deny`, `ask` or `allow`.")
    change = _Change(call, policy, source, Effect(effect))
    return change.make(_chosen(call, match), rule_id=rule_id.strip(), reason=reason.strip())


def _chosen(call: Rebuilt, key: str) -> Match:
    matches = {match.key: match for match in list_matches(call)}
    if key in matches:
        return matches[key]
    gap = Gap.CONTENTS if call.view.has_contents else Gap.ARGUMENTS
    if not matches:
        raise lacking(gap)
    keys = ", ".join(f"`{each}`" for each in matches)
    cause = "The event does not record the whole call. " if key == CALL else ""
    raise ValidationError(f"{cause}Choose what the rule matches: {keys}.")


class _Change:
    def __init__(self, call: Rebuilt, policy: Policy, source: str, effect: Effect) -> None:
        self.call, self.policy, self.source, self.effect = call, policy, source, effect
        self.loaded, self.is_base = read_source(source), policy.is_baseline
        self.layer, self.verb = Layer(policy.layer, self.loaded), _VERBS[effect]
        device = call.event.device
        self.group = device.group.policy if device.group else None
        self.is_theirs = policy in (device.policy, self.group)
        self.below = layers.below(policy)
        if self.below and self.is_theirs:
            self.below = [_published(device.policy)]

    def make(self, match: Match, *, rule_id: str, reason: str) -> Edit:
        self._require_reachable()
        now = self._verdicts(self.loaded)
        if all(each.effect is self.effect for each in now) and match.key == CALL:
            raise ValidationError(f"The draft already {self.verb} this call{_by(now[0])}.")
        packs = self._objecting_packs()
        for rules, at in self._attempts(match, has_packs=bool(packs)):
            self.call.require_recorded(rules)
            named = self._named(rules, rule_id, reason)
            source = self._write(named, at, packs)
            changed = read_source(source)
            wrong = [each for each in self._verdicts(changed) if each.effect is not self.effect]
            if not wrong:
                self._require_sound(changed, rules)
                summary = self._summary(named, packs)
                return Edit(source, summary, list(self._cautions(changed, packs)))
        raise ValidationError(
            f"With this rule, the draft still {_VERBS[wrong[0].effect]} the call{_by(wrong[0])}. "
            "Match more of the call, or make the change in the policy's editor."
        )

    def _objects(self, verdict: Verdict) -> bool:
        return STRICTNESS[verdict.effect] > STRICTNESS[self.effect]

    def _verdicts(self, loaded: engine.Policy) -> list[Verdict]:
        """The layer's say now, and once nothing in it is in monitor mode any more."""
        stack = [*self.below, Layer(self.policy.layer, loaded)]
        each_view = (replace(self.call, views=[view]) for view in self.call.views)
        return [
            strictest(call.verdicts(stack, len(self.below), enforced=enforced))
            or Verdict(Effect.ALLOW)
            for call in each_view
            for enforced in (True, False)
        ]

    def _require_reachable(self) -> None:
        """Refuses if something objects that nothing in this draft can outweigh."""
        event, call = self.call.event, self.call
        if self.effect is Effect.DENY:
            return
        if self._objects(Verdict(call.effect)):
            self._require_liftable(event.policy_id)
            if event.layer not in SIGNED_LAYERS:
                raise ValidationError(
                    f"The device's own {event.layer} policy decided, and no policy here can "
                    "loosen that."
                )
        call.require_same_verdict()
        base = strictest(call.verdicts(self.below, 0, enforced=True)) if self.below else None
        if base and self._objects(base) and self.below[0].enforces:
            raise ValidationError(
                f"The baseline {_VERBS[base.effect]} this call{_by(base)}, and a group's policy "
                "cannot loosen it. Change the baseline and publish it, or make an exception."
            )

    def _require_liftable(self, rule_id: str) -> None:
        if not can_be_lifted(rule_id):
            raise ValidationError(f"`{rule_id}` is Checkrein's own, and no policy can lift it.")

    def _objecting_packs(self) -> list[str]:
        """An `allow` rule does not switch a pack off. Only `packs.actions` does."""
        found = dict.fromkeys(
            verdict.rule_id
            for view in self.call.views
            for verdict in judge_packs(self.layer, view.request, view.context, is_base=self.is_base)
            if self._objects(verdict)
        )
        for rule_id in found:
            self._require_liftable(rule_id)
        return list(found)

    def _by_rules(self, operation: Operation | None = None) -> Iterator[Verdict]:
        view = self.call.view
        alone = replace(view.request, operations=[operation], analysis=None) if operation else None
        for enforced in (True, False):
            request = alone or view.request
            yield from rule_verdicts(
                self.layer, request, view.context, is_base=self.is_base, enforced=enforced
            )

    def _attempts(self, match: Match, *, has_packs: bool) -> Iterator[tuple[list[Rule], int]]:
        """Rules and their place, the smallest change first."""
        operations = match.operations
        if match.pattern:
            yield [{self.effect.value: match.pattern}], self._place(operations)
            return
        if not any(map(self._objects, self._by_rules())):
            if has_packs or self.effect is Effect.ALLOW:
                yield [], 0
            elif match.key == CALL and len({each.command[:1] for each in operations}) > 1:
                yield [whole_line_rule(self.call, self.effect)], self._place(operations)
        stopped = [each for each in operations if any(map(self._objects, self._by_rules(each)))]
        # A rule on the whole line gives way only to rules that decide every command in it.
        for covered in filter(None, (stopped, operations)):
            yield self._exact(covered), self._place(covered)

    def _exact(self, operations: list[Operation]) -> list[Rule]:
        if self.effect is Effect.DENY:
            operations = [each for each in operations if not each.is_redirect] or operations
        rules = (exact_rule(self.call, each, self.effect) for each in operations)
        distinct = list({repr(rule): rule for rule in rules}.values())
        if len(distinct) > _MOST_RULES:
            raise ValidationError(f"This call would take over {_MOST_RULES} rules. Match less.")
        return distinct

    def _place(self, operations: list[Operation]) -> int:
        """A deny goes first. The others go as low as they can, so that they hide the least."""
        if self.effect is Effect.DENY:
            return 0
        deciding = {verdict.rule_id for each in operations for verdict in self._by_rules(each)}
        deciding.update(verdict.rule_id for verdict in filter(self._objects, self._by_rules()))
        rules = self.loaded.rules
        return next((at for at, rule in enumerate(rules) if rule.id in deciding), len(rules))

    def _named(self, rules: list[Rule], rule_id: str, reason: str) -> list[Rule]:
        require_free_id(self.loaded, rule_id)
        taken = {rule.id for each in (self.loaded.rules, self.loaded.dlp_rules) for rule in each}
        named = []
        for rule in rules:
            # `deny-bash` would read as a rule against the whole shell.
            pattern = re.sub(r"^Bash$", "line", rule[self.effect.value]).removeprefix("Bash:")
            words = re.findall(r"[a-z0-9]+", pattern.lower())
            stem = rule_id or "-".join([self.effect.value, *words])[:60]
            names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
            taken.add(name := next(name for name in names if name not in taken))
            named.append({"id": name, **rule, **({"reason": reason} if reason else {})})
        return named

    def _write(self, rules: list[Rule], at: int, packs: list[str]) -> str:
        document = Document(self.source)
        for rule in reversed(rules):
            document.insert(["rules"], rule, at=at)
        for pack_rule in packs:
            document.put([*_ACTIONS, document.spelling(_ACTIONS, pack_rule)], self._pack_action)
        return document.source

    @property
    def _pack_action(self) -> str:
        return "log" if self.effect is Effect.ALLOW else self.effect.value

    def _require_sound(self, changed: engine.Policy, rules: list[Rule]) -> None:
        if self.is_base and changed.default_effect is not self.loaded.default_effect:
            raise ValidationError(
                "A first rule would end this draft's `default_on_empty`, and every other call "
                f"would get `{changed.default_effect}`. Set `default_action` first."
            )
        new = engine.policy_from_data({"rules": rules}).rules
        old = [replace(rule, id="", name="", reason="") for rule in self.loaded.rules]
        is_same = all(each.effect is self.effect for each in self._verdicts(self.loaded))
        if is_same and all(replace(rule, id="") in old for rule in new):
            raise ValidationError(f"The draft already {self.verb} this call.")

    def _summary(self, rules: list[Rule], packs: list[str]) -> str:
        means = [f"the new rule `{rule['id']}`" for rule in rules]
        means += [f"`{pack_rule}` set to `{self._pack_action}`" for pack_rule in packs]
        return f"With {' and '.join(means)}, the draft {self.verb} this call."

    def _cautions(self, changed: engine.Policy, packs: list[str]) -> Iterator[str]:
        event = self.call.event
        for pack_rule in packs:
            yield (
                f"A pack's rule cannot be lifted for one call, so this loosens `{pack_rule}` for "
                "every call that it matches. An exception is narrower."
            )
        if not self.is_theirs:
            yield "The device that made this call does not have this policy."
        elif self.is_base and self.group:
            stack = [Layer(self.policy.layer, changed), _published(self.group)]
            said = strictest(self.call.verdicts(stack, 1, enforced=True))
            if said and self._objects(said) and stack[1].enforces:
                yield f"The group's policy still {_VERBS[said.effect]} this call{_by(said)}."
        if changed.settings.mode is Mode.MONITOR and self.effect is not Effect.ALLOW:
            yield "This policy is in monitor mode, so the verdict is recorded and not enforced."
        if self.effect is Effect.ASK and "ask" not in event.coverage:
            yield "This agent cannot ask, so there the call is denied."


def _published(policy: Policy) -> Layer:
    return Layer(policy.layer, read_source(policy.published.source))


def _by(verdict: Verdict) -> str:
    if verdict.rule_id == DEFAULT_RULE:
        return ", by default"
    return f", by `{verdict.rule_id}`" if verdict.rule_id else ""
