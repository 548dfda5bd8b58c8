"""Validates one item of `rules`."""

import math

from agent_client.engine.decision import MODES, Effect, Mode
from agent_client.engine.policy.fields import Fields, Report, label
from agent_client.engine.policy.model import Condition, Rule
from agent_client.engine.policy.nodes import Node
from agent_client.engine.policy.problems import quoted

EFFECTS = {effect.value: effect for effect in Effect}
KEYS = (
    *("id", "name", "reason", "reason_code", "reason_localized", *EFFECTS, "effect", "action"),
    *("when", "conditions", "clients", "projects", "resources", "escalate_on_deny", "mode"),
)
ALIASES = {"actions": "action", "resource": "resources"}

COMPARISONS = ("gt", "lt", "gte", "lte")
RANGES = ("in_range", "outside_range")
PRESENCE = ("exists", "not_exists")
_TEXT_TESTS = ("glob", "equals", "contains", "matches", "in", "not_in")
OPS = {name: name for name in (*_TEXT_TESTS, *COMPARISONS, *RANGES, *PRESENCE)} | {
    "matches_pattern": "matches",
    "greater_than": "gt",
    "less_than": "lt",
    "greater_than_or_equal": "gte",
    "less_than_or_equal": "lte",
}


def read_rule(node: Node, index: int, report: Report) -> Rule:
    identifier, owner = label(node, "rule", f"rule-{index}")
    fields = Fields(node, owner, report, KEYS, ALIASES)
    fields.text("id")
    effect, actions = _read_effect(fields)
    if fields.switch("escalate_on_deny") and effect is Effect.DENY:
        effect = Effect.ASK
    mode = fields.choice("mode", MODES, Mode.ENFORCE)
    if mode is Mode.MONITOR and effect is Effect.ALLOW:
        fields.error(fields["mode"], "allows, so there is nothing to monitor. Remove its `mode`.")
    return Rule(
        id=identifier,
        effect=effect,
        actions=actions,
        when=_read_conditions(fields),
        clients=fields.globs("clients"),
        projects=fields.globs("projects"),
        resources=fields.globs("resources"),
        name=fields.text("name"),
        reason=fields.text("reason").strip(),
        reason_code=fields.text("reason_code"),
        reason_localized=_read_translations(fields),
        mode=mode,
        line=node.line,
        column=node.column,
    )


def _read_effect(fields: Fields) -> tuple[Effect, tuple[str, ...]]:
    given = [key for key in fields.entries if key in EFFECTS or key == "effect"]
    if not given:
        # A misspelt `deny` has been reported already.
        if not fields.has_unknown_keys:
            fields.error(fields.node, "does not say what to do. Add allow, warn, ask or deny.")
        return Effect.DENY, ()
    if len(given) > 1:
        second = fields.entries[given[1]][0]
        fields.error(second, f"has both `{given[0]}` and `{given[1]}`. Make it two rules.")
    key = given[0]
    if key == "effect":
        effect, key = fields.choice("effect", EFFECTS, Effect.DENY), "action"
    else:
        effect = EFFECTS[key]
        if "action" in fields and len(given) == 1:
            fields.error(
                fields["action"], f"has both `{key}` and `action`. List them under `{key}`."
            )
    if not fields.items(key) or fields[key].value is None:
        if key in fields or not fields.has_unknown_keys:
            fields.error(fields[key], f"names no tool. Give `{key}` a pattern, such as 'Bash:rm'.")
        return effect, ()
    actions = tuple(action.strip() for action in fields.globs(key))
    for action in actions:
        tool, colon, method = action.partition(":")
        if not tool or (colon and not method):
            fields.error(fields[key], f"has the pattern {quoted(action)}. Write `tool:method`.")
    return effect, actions


def _read_translations(rule: Fields) -> dict[str, str] | None:
    if "reason_localized" not in rule:
        return None
    fields = Fields(rule["reason_localized"], f"`reason_localized` of {rule.owner}", rule.report)
    for key, _ in fields.entries.values():
        fields.scalar(key, "a language")
    return {language: fields.text(language) for language in fields.entries} or None


def _read_conditions(rule: Fields) -> tuple[Condition, ...]:
    conditions: dict[str, Condition] = {}
    for key in ("when", "conditions"):
        if key not in rule:
            continue
        # Most often the tests below it are not indented; dropping them would widen the rule.
        if rule[key].value is None:
            rule.error(rule.entries[key][0], f"has an empty `{key}`. Add a test, or remove it.")
        fields = Fields(rule[key], f"`{key}` of {rule.owner}", rule.report)
        for argument, (name, _) in fields.entries.items():
            fields.scalar(name, "an argument's name")
            if argument in conditions:
                rule.error(name, f"tests {quoted(argument)} in both `when` and `conditions`.")
            conditions[argument] = _read_condition(fields, argument, rule.owner)
    return tuple(conditions.values())


def _read_condition(conditions: Fields, argument: str, rule_owner: str) -> Condition:
    node = conditions[argument]
    if not isinstance(node.value, dict):
        if node.value == []:
            conditions.error(node, f"has an empty list for {quoted(argument)}. Add a value.")
        return Condition(argument, "glob", conditions.globs(argument))
    owner = f"the test of {quoted(argument)} in {rule_owner}"
    fields = Fields(node, owner, conditions.report, ("op", "value", "case_insensitive"))
    op = fields.choice("op", OPS, "") if "op" in fields else "glob"
    ignore_case = fields.switch("case_insensitive")
    if op in PRESENCE:
        if fields["value"].value is not None and not fields.switch("value"):
            op = PRESENCE[op == "exists"]
        return Condition(argument, op)
    if not fields.items("value"):
        if op and not fields.has_unknown_keys:
            fields.error(node, "needs a `value`.")
        return Condition(argument, op)
    if op in COMPARISONS or op in RANGES:
        return Condition(argument, op, _read_numbers(fields, op))
    values = fields.globs("value") if op == "glob" else fields.texts("value")
    patterns = values if op == "matches" else ()
    regexes = (fields.regex("value", pattern, ignore_case=ignore_case) for pattern in patterns)
    return Condition(argument, op, values, ignore_case, tuple(filter(None, regexes)))


def _read_numbers(fields: Fields, op: str) -> tuple[str, ...]:
    node = fields["value"]
    values: tuple[str, ...]
    if op in RANGES and isinstance(node.value, dict):
        bounds = Fields(node, fields.owner, fields.report, ("min", "max"))
        values = (bounds.text("min"), bounds.text("max"))
    else:
        values = tuple(
            item.value if isinstance(item.value, str) else "" for item in fields.items("value")
        )
    numbers = [number for number in map(as_number, values) if number is not None]
    if op in COMPARISONS and not len(values) == len(numbers) == 1:
        fields.error(node, f"needs one number for `{op}`, such as 1000 or 0.5.")
    elif op in RANGES and not (len(values) == len(numbers) == 2 and numbers[0] <= numbers[1]):
        fields.error(node, f"needs two numbers for `{op}`, the lower first, such as [1, 10].")
    return values


def as_number(value: object) -> int | float | None:
    """Whole numbers stay whole, so that long ids compare exactly."""
    if isinstance(value, str):
        for kind in (int, float):
            try:
                return as_number(kind(value))
            except ValueError:
                continue
    if isinstance(value, float):
        return None if math.isnan(value) else value
    return value if isinstance(value, int) and not isinstance(value, bool) else None
