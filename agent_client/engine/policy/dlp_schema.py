"""Validates one item of `dlp_rules`."""

from typing import Any

from agent_client.engine.decision import MODES, Mode
from agent_client.engine.dlp.model import DlpAction, DlpRule, Scope
from agent_client.engine.policy.fields import Fields, Report, label
from agent_client.engine.policy.nodes import Node

# Where a rule applies. A built-in detector takes these too.
REACH_KEYS = ("scopes", "exempt_paths", "exempt_values")
_KEYS = (
    *("id", "name", "pattern", "category", "action", "description", "reason"),
    *("context_keywords", "context_required", "region", "mode", *REACH_KEYS),
)
_ACTIONS = {action.value: action for action in DlpAction if action is not DlpAction.OFF}
_SCOPES: dict[str, tuple[Scope, ...]] = {
    "arguments": (Scope.ARGUMENTS,),
    "prompt": (Scope.PROMPT,),
    "output": (Scope.OUTPUT,),
    "all": tuple(Scope),
    "tool_input": (Scope.ARGUMENTS,),
    "tool_output": (Scope.OUTPUT,),
    "prompts": (Scope.PROMPT,),
    # Names of enforcement points. A hook is the only one here, so such a rule applies throughout.
    **dict.fromkeys(("*", "sdk", "hook", "hooks", "gateway", "browser_ext"), tuple(Scope)),
}


def read_dlp_rule(node: Node, index: int, report: Report) -> DlpRule | None:
    identifier, owner = label(node, "DLP rule", f"dlp-{index}")
    fields = Fields(node, owner, report, _KEYS)
    fields.text("id")
    pattern = fields.text("pattern")
    if not fields["pattern"].value and not fields.has_unknown_keys:
        fields.error(node, "has no `pattern`. Give it a regular expression.")
    regex = fields.regex("pattern", pattern)
    keywords = tuple(filter(None, fields.texts("context_keywords")))
    required = fields.switch("context_required")
    if required and not keywords:
        fields.error(fields["context_required"], "requires context. Add `context_keywords`.")
    reach = read_reach(fields)
    action = fields.choice("action", _ACTIONS, DlpAction.DETECT)
    mode = fields.choice("mode", MODES, Mode.ENFORCE)
    category = fields.text("category") or "custom"
    names = ("name", "description", "reason", "region")
    labels: dict[str, Any] = {key: fields.text(key).strip() for key in names}
    if regex is None:
        return None
    return DlpRule(
        id=identifier,
        pattern=pattern,
        action=action,
        regex=regex,
        category=category,
        context_keywords=keywords,
        context_required=required,
        mode=mode,
        **reach,
        **labels,
    )


def read_reach(fields: Fields) -> dict[str, Any]:
    scopes = {
        scope
        for item in fields.items("scopes")
        for scope in fields.chosen(item, "scope", _SCOPES, ())
    }
    exemptions = {key: fields.globs(key) for key in ("exempt_paths", "exempt_values")}
    for key, globs in exemptions.items():
        if not all(map(str.strip, globs)):
            fields.error(fields[key], f"has an empty item in `{key}`. Remove it.")
    return {"scopes": tuple(sorted(scopes)), **exemptions}
