"""The policy language as JSON Schema, for editors.

It takes every policy that the loader takes. It refuses wrong keys, kinds and choices, but cannot
see a duplicate id, a bad regular expression or a misspelt pack.
"""

import json
from pathlib import Path

from agent_client import limits
from agent_client.engine.decision import Effect
from agent_client.engine.dlp.catalogue import CATEGORIES, DETECTORS
from agent_client.engine.policy import pack_json_schema, rule_schema, team_schema, tests_schema
from agent_client.engine.policy.fields import SWITCHES
from agent_client.engine.policy.model import VERSION, AuditCapture, Mode, TamperBehavior
from agent_client.engine.policy.schema_parts import (
    FILLED_TEXT,
    LABEL,
    NOTHING,
    TEXT,
    Schema,
    any_case,
    choice,
    described,
    either,
    exactly_one,
    list_of,
    mapping,
    not_both,
    one_or_more,
    ref,
    table,
)

_DRAFT = "http://json-schema.org/draft-07/schema#"
_DLP_ACTIONS = ("detect", "mask", "block")
_SCOPES = ("arguments", "prompt", "output")
_OTHER_SCOPES = (
    *("all", "*", "tool_input", "tool_output", "prompts"),
    *("sdk", "hook", "hooks", "gateway", "browser_ext"),
)
# For editors that are pointed at an installation or a checkout. Run this module to rewrite it.
SHIPPED = Path(__file__).with_name("policy.schema.json")


def policy_schema() -> Schema:
    rules = {"maxItems": limits.POLICY_RULES}
    sections = {
        "version": {"enum": [VERSION, int(VERSION), f"{VERSION}.0"]},
        "settings": ref("settings"),
        "rules": described(
            "Tried from the top. The first match wins.", list_of(ref("rule")) | rules
        ),
        **pack_json_schema.selection_sections(),
        "detectors": described("What built-in detectors do, by category or id.", _detectors()),
        "dlp_rules": described("Your own patterns of sensitive data.", list_of(ref("dlpRule"))),
        "tests": described("Calls that `checkrein test` tries.", list_of(ref("test"))),
        "team": described("A repository's commands. They run after `checkrein trust`.", _team()),
    }
    definitions = {
        **_shared(),
        "effect": choice(Effect),
        "settings": _settings(),
        "patterns": one_or_more({**TEXT, "pattern": r"^[^:]+(:.+)?$"}, at_least=1),
        "condition": _condition(),
        "rule": _rule(),
        "scopes": one_or_more(choice(_SCOPES, _OTHER_SCOPES)),
        "detector": _detector(),
        "dlpRule": _dlp_rule(),
        "test": _test(),
        **pack_json_schema.selection_definitions(),
        **pack_json_schema.pack_definitions(),
    }
    title = "Checkrein policy"
    return {"$schema": _DRAFT, "title": title, **mapping(sections), "definitions": definitions}


def pack_file_schema() -> Schema:
    definitions = _shared() | pack_json_schema.pack_definitions()
    pack = definitions.pop("pack")
    return {"$schema": _DRAFT, "title": "Checkrein pack", **pack, "definitions": definitions}


def _shared() -> dict[str, Schema]:
    return {
        "switch": choice((True, False), SWITCHES),
        "texts": one_or_more(TEXT),
        "filledTexts": one_or_more(FILLED_TEXT, at_least=1),
    }


def _settings() -> Schema:
    tamper = described("What follows an altered policy file.", choice(TamperBehavior))
    properties = {
        "default_action": described("The verdict when no rule matches.", ref("effect")),
        "default_on_empty": described("The same, with no rules.", choice(Effect, ["observe"])),
        "mode": described("monitor records verdicts, and stops nothing.", choice(Mode)),
        "audit_capture": described("keys leaves the command out of events.", choice(AuditCapture)),
        "allow_pause": described("false forbids `checkrein pause`.", ref("switch")),
        "tamper_behavior": tamper,
        "default_on_tamper": tamper,
        "default_on_missing": described("Has no effect.", ref("effect")),
        "enforcement_status": described("Has no effect.", LABEL),
    }
    return mapping(properties, **not_both("tamper_behavior", "default_on_tamper"))


def _rule() -> Schema:
    effects = [effect.value for effect in Effect]
    patterns = described("Globs over tool:method, such as 'Bash:rm'.", ref("patterns"))
    conditions = described(
        "Tests on arguments. All must hold.", table(ref("condition"), type="object")
    )
    resources = described("Globs over the path or the URL.", ref("texts"))
    properties = {
        **dict.fromkeys(("id", "name", "reason_code"), LABEL),
        "reason": described("Shown to the agent.", LABEL),
        "reason_localized": described("The reason, by language.", table(LABEL)),
        **dict.fromkeys((*effects, "action", "actions"), patterns),
        "effect": described("With `action`, another way to write a rule.", ref("effect")),
        **dict.fromkeys(("when", "conditions"), conditions),
        "clients": described("Globs over the agent's name.", ref("texts")),
        "projects": described("Globs over the working directory.", ref("texts")),
        **dict.fromkeys(("resource", "resources"), resources),
        "escalate_on_deny": described("Turns this deny into an ask.", ref("switch")),
        "mode": described("monitor records this rule's verdict, and stops nothing.", choice(Mode)),
    }
    return mapping(
        properties,
        type="object",
        dependencies={
            "effect": exactly_one(("action", "actions")),
            **{key: ["effect"] for key in ("action", "actions")},
        },
        **exactly_one((*effects, "effect")),
        **not_both("resource", "resources"),
    )


def _condition() -> Schema:
    def when(ops: tuple[str, ...]) -> Schema:
        names = [name for name, op in rule_schema.OPS.items() if op in ops]
        return {"required": ["op"], "properties": {"op": choice(names)}}

    def needs(value: Schema) -> Schema:
        return {"required": ["value"], "properties": {"value": value}}

    number = {"type": ["number", "string"], "pattern": r"^ *[-+]?([0-9.]|[iI][nN][fF])"}
    bounds = mapping({"min": number, "max": number}, type="object", required=["min", "max"])
    pair = {"type": "array", "items": number, "minItems": 2, "maxItems": 2}
    single = {"type": "array", "items": number, "minItems": 1, "maxItems": 1}
    values = one_or_more(TEXT, at_least=1)
    by_op = needs(values)
    for ops, schema in (
        (rule_schema.COMPARISONS, needs(either(number, single))),
        (rule_schema.RANGES, needs(either(pair, bounds))),
        (rule_schema.PRESENCE, {"properties": {"value": either(ref("switch"), NOTHING)}}),
    ):
        by_op = {"if": when(ops), "then": schema, "else": by_op}
    op = choice(dict.fromkeys(rule_schema.OPS.values()), rule_schema.OPS)
    long_form = {"op": op, "value": {}, "case_insensitive": ref("switch")}
    return either(values, mapping(long_form, type="object", **by_op))


def _reach() -> dict[str, Schema]:
    return {
        "scopes": described("Where to look.", ref("scopes")),
        "exempt_paths": described(
            "Globs over files in which matches are ignored.", one_or_more(FILLED_TEXT)
        ),
        "exempt_values": described("Matches that are ignored.", one_or_more(FILLED_TEXT)),
    }


def _detector() -> Schema:
    # Some editors read `off` as false.
    action = choice((*_DLP_ACTIONS, "off", False))
    return either(action, mapping({"action": action, **_reach()}, type="object"))


def _detectors() -> Schema:
    names = ("all", *CATEGORIES, *DETECTORS)
    return table(
        ref("detector"),
        properties=dict.fromkeys(names, ref("detector")),
        propertyNames={"pattern": f"^({any_case(names)})$"},
    )


def _dlp_rule() -> Schema:
    properties = {
        **dict.fromkeys(("id", "name", "category", "description", "reason", "region"), LABEL),
        "pattern": described("A regular expression, in Python's syntax.", FILLED_TEXT),
        "action": choice(_DLP_ACTIONS),
        "mode": described("monitor records, and neither blocks nor masks.", choice(Mode)),
        "context_keywords": ref("texts"),
        "context_required": described("A match needs a keyword near it.", ref("switch")),
        **_reach(),
    }
    return mapping(properties, type="object", required=["pattern"])


def _test() -> Schema:
    properties = {
        **dict.fromkeys(("name", "client", "cwd"), LABEL),
        **dict.fromkeys(tests_schema.SUBJECTS, FILLED_TEXT),
        "arguments": described("The arguments of `tool`.", table({})),
        "platform": choice(tests_schema.PLATFORMS),
        "expect": choice(dict.fromkeys(tests_schema.OUTCOMES.values()), tests_schema.OUTCOMES),
        "rule": described("The rule or pack that must decide.", LABEL),
    }
    properties |= {alias: properties[key] for alias, key in tests_schema.ALIASES.items()}
    return mapping(
        properties,
        type="object",
        required=["expect"],
        dependencies={key: ["tool"] for key in ("arguments", "args")},
        **exactly_one(tests_schema.SUBJECTS),
    )


def _team() -> Schema:
    def commands(key: str) -> Schema:
        seconds = {"minimum": 1, "maximum": team_schema.MOST_SECONDS[key], "pattern": "^[0-9]*$"}
        properties = {
            "run": described("A command line, or its words.", one_or_more(TEXT, at_least=1)),
            "files": described("Globs over the path in the repository.", ref("texts")),
            "timeout": described("In seconds.", {"type": ["integer", "string", "null"], **seconds}),
        }
        own = {name: properties[name] for name in team_schema.KEYS[key]}
        return either(
            NOTHING, FILLED_TEXT, one_or_more(mapping(own, type="object", required=["run"]))
        )

    return mapping({key: commands(key) for key in team_schema.KEYS})


def _rendered(schema: Schema) -> str:
    """One line for each section and definition, so that a change makes a small diff."""

    def lines(members: Schema, indent: str) -> str:
        return ",\n".join(
            f'{indent}"{key}": '
            + (
                f"{{\n{lines(value, indent * 2)}\n{indent}}}"
                if members is schema and isinstance(value, dict)
                else json.dumps(value)
            )
            for key, value in members.items()
        )

    return f"{{\n{lines(schema, '  ')}\n}}\n"


if __name__ == "__main__":
    SHIPPED.write_text(_rendered(policy_schema()))
