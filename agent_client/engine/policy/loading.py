"""Turns YAML or data into a `Policy`, or says everything that is wrong with it."""

from collections.abc import Mapping
from typing import Any

from agent_client import limits
from agent_client.engine.decision import MODES, Effect
from agent_client.engine.dlp.model import ID_PREFIX, DlpRule
from agent_client.engine.packs import catalog
from agent_client.engine.policy import detector_schema, pack_schema
from agent_client.engine.policy.dead_rules import find_dead_rules
from agent_client.engine.policy.dlp_schema import read_dlp_rule
from agent_client.engine.policy.fields import Fields, Report, label
from agent_client.engine.policy.model import (
    VERSION,
    AuditCapture,
    Mode,
    Policy,
    PolicyTest,
    Rule,
    Settings,
    TamperBehavior,
)
from agent_client.engine.policy.nodes import Node, nodes_from_data
from agent_client.engine.policy.problems import PolicyError, quoted
from agent_client.engine.policy.rule_schema import EFFECTS, read_rule
from agent_client.engine.policy.team_schema import read_team
from agent_client.engine.policy.tests_schema import read_test

SECTIONS = (
    "version",
    "settings",
    "rules",
    "dlp_rules",
    *pack_schema.SECTIONS,
    *detector_schema.SECTIONS,
    "tests",
    "team",
)
SETTINGS = (
    *("default_action", "tamper_behavior", "mode", "audit_capture", "allow_pause"),
    *("default_on_missing", "default_on_empty", "enforcement_status"),
)
_RESERVED_PREFIX = "checkrein:"
_ID_CHARS = 128
NO_RULES = (
    "there are no rules, so as the base policy this denies every tool call. "
    "Add rules, or set `default_action: allow`."
)


def load_policy(source: str | bytes) -> Policy:
    """Raises `PolicyError`. Bytes may be UTF-8, or UTF-16 with a byte order mark."""
    # A device that runs a bundle never needs PyYAML.
    from agent_client.engine.policy.yaml_source import nodes_from_yaml

    report = Report()
    return _read_policy(nodes_from_yaml(source, report.errors), report)


def policy_from_data(data: Mapping[str, Any]) -> Policy:
    """Reads `Policy.to_data()`, with the same validation as YAML. Raises `PolicyError`."""
    if not isinstance(data, dict):
        Node(None).refuse("the policy must be a mapping.")
    return _read_policy(nodes_from_data(data), Report())


def _read_policy(root: Node, report: Report) -> Policy:
    fields = Fields(root, "the policy", report, SECTIONS)
    fields.choice("version", {VERSION: VERSION, "1.0": VERSION}, VERSION)
    settings = _read_settings(fields["settings"], report)

    rule_nodes, dlp_nodes = _list(fields, "rules"), _list(fields, "dlp_rules")
    if len(all_nodes := rule_nodes + dlp_nodes) > limits.POLICY_RULES:
        message = f"the policy has {len(all_nodes):,} rules. The limit is {limits.POLICY_RULES:,}."
        all_nodes[limits.POLICY_RULES].refuse(message)
    rules = tuple(read_rule(node, index, report) for index, node in enumerate(rule_nodes))
    dlp_rules = [read_dlp_rule(node, index, report) for index, node in enumerate(dlp_nodes)]
    _check_ids(rule_nodes, dlp_nodes, report)
    packs, detectors = pack_schema.read_packs(fields), detector_schema.read_detectors(fields)
    every_rule: list[Rule | DlpRule | None] = [*rules, *dlp_rules]
    for node, rule in zip(all_nodes, every_rule, strict=True):
        if rule and rule.mode is Mode.MONITOR:
            _check_monitored_id(node, rule.id, packs, report)
    tests, team = _read_tests(_list(fields, "tests"), report), read_team(fields)
    if report.errors:
        raise PolicyError(report.errors)

    if not rules and (settings.default_on_empty or settings.default_action) is Effect.DENY:
        report.warn(root, NO_RULES)
    warnings = sorted([*report.warnings, *find_dead_rules(rules)])
    patterns = tuple(filter(None, dlp_rules))
    return Policy(settings, rules, patterns, tuple(warnings), packs, detectors, tests, team)


def _list(fields: Fields, key: str) -> list[Node]:
    node = fields[key]
    if isinstance(node.value, list):
        return node.value
    if node.value is not None:
        fields.report.error(node, f"`{key}` must be a list. Start each item with `- `.")
    return []


def _read_tests(nodes: list[Node], report: Report) -> tuple[PolicyTest, ...]:
    if len(nodes) > limits.POLICY_RULES:
        message = f"the policy has {len(nodes):,} tests. The limit is {limits.POLICY_RULES:,}."
        nodes[limits.POLICY_RULES].refuse(message)
    return tuple(read_test(node, index, report) for index, node in enumerate(nodes))


def _read_settings(node: Node, report: Report) -> Settings:
    fields = Fields(node, "`settings`", report, SETTINGS, {"default_on_tamper": "tamper_behavior"})
    if fields.choice("default_on_missing", EFFECTS, Effect.DENY) is not Effect.DENY:
        message = "`default_on_missing` has no effect: without a policy, calls are denied."
        report.warn(fields["default_on_missing"], message)
    if fields.text("enforcement_status").lower() not in ("", "active", "enforce", "enforcing"):
        message = "`enforcement_status` has no effect. To stop enforcing, use `mode: monitor`."
        report.warn(fields["enforcement_status"], message)
    on_empty: dict[str, Effect | None] = {**EFFECTS, "observe": Effect.ALLOW}
    return Settings(
        default_action=fields.choice("default_action", EFFECTS, Effect.DENY),
        tamper_behavior=fields.choice(
            "tamper_behavior", {item.value: item for item in TamperBehavior}, TamperBehavior.DENY
        ),
        mode=fields.choice("mode", MODES, Mode.ENFORCE),
        audit_capture=fields.choice(
            "audit_capture", {item.value: item for item in AuditCapture}, AuditCapture.REDACTED
        ),
        allow_pause=fields.switch("allow_pause", default=True),
        default_on_empty=fields.choice("default_on_empty", on_empty, None),
    )


def _check_ids(rule_nodes: list[Node], dlp_nodes: list[Node], report: Report) -> None:
    """An audit event names its rule by id alone, so both lists share one set of ids."""
    seen: dict[str, Node] = {}
    for prefix, nodes in (("rule", rule_nodes), ("dlp", dlp_nodes)):
        for index, node in enumerate(nodes):
            identifier, _ = label(node, prefix, f"{prefix}-{index}")
            has_id = isinstance(node.value, dict) and "id" in node.value
            place = node.value["id"][1] if has_id and isinstance(node.value, dict) else node
            if identifier in seen:
                where = f" on line {seen[identifier].line}" if place.line else ""
                problem = f"is already used{where}. Give each rule its own."
            elif identifier.lower().startswith(_RESERVED_PREFIX):
                problem = f"starts with `{_RESERVED_PREFIX}`, which is reserved. Choose another."
            elif len(identifier) > _ID_CHARS or not identifier.isprintable():
                problem = f"must be one line of at most {_ID_CHARS} characters."
            else:
                seen[identifier] = place
                continue
            report.error(place, f"the id {quoted(identifier)} {problem}")


def _check_monitored_id(
    node: Node, rule_id: str, packs: pack_schema.PackSettings, report: Report
) -> None:
    """A verdict is held back by its id alone."""
    if rule_id.startswith(ID_PREFIX) or catalog.find_rule(rule_id, packs.custom):
        problem = "stands for a detector or a pack's rule, which would be monitored too"
        report.error(node, f"the id {quoted(rule_id)} {problem}. Choose another.")
