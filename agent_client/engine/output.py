"""Decides what the model may see of a tool's output. Only DLP has a say: the call has run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from agent_client import limits
from agent_client.engine.call import Call, Context
from agent_client.engine.decide import Examination, failure
from agent_client.engine.decision import Decision, Effect
from agent_client.engine.dlp.builtin import builtin_rules
from agent_client.engine.dlp.model import DlpAction, Scope
from agent_client.engine.dlp.redaction import REDACTED
from agent_client.engine.dlp.scan import Scan, mask
from agent_client.engine.layer import Layer
from agent_client.engine.verdict import Verdict, strictest

__all__ = ["OUTPUT", "decide_output", "guards_output"]

# The key of `Decision.rewritten` that holds the output.
OUTPUT = "output"


def decide_output(layers: Sequence[Layer], call: Call, output: Any, context: Context) -> Decision:
    """Never raises. Whatever the effect, `rewritten` is what the model should get in its place."""
    try:
        return _decide_output(layers, call, output, context)
    except Exception as error:
        decision = failure(layers, call, error)
    if not guards_output(layers):
        return replace(decision, effect=Effect.ALLOW, rule_id="", reason="")
    decision = replace(decision, reason="This output could not be checked, so it is withheld.")
    if not context.can_rewrite:
        return replace(decision, escalated_from="mask")
    return replace(decision, rewritten={OUTPUT: _withheld(output)})


def guards_output(layers: Sequence[Layer]) -> bool:
    """Whether any rule could change an output. If none could, a scan only adds findings."""
    return any(
        rule.intervenes and rule.looks_at(Scope.OUTPUT) and layer.enforces_rule(rule.id)
        for position, layer in enumerate(layers)
        if layer.enforces and (layer.policy.dlp_rules or layer.policy.detectors.entries)
        for rule in (
            *layer.policy.dlp_rules,
            *builtin_rules(layer.policy, is_base=position == 0).values(),
        )
    )


def _decide_output(layers: Sequence[Layer], call: Call, output: Any, context: Context) -> Decision:
    examination = Examination(layers, call, context)
    scan = examination.scan_output(output)
    verdict = strictest(_verdicts(layers, scan, context, enforced=True)) or Verdict(Effect.ALLOW)
    hits = scan.intervening_hits()
    rewritten = {OUTPUT: mask(output, hits)} if hits and context.can_rewrite else None
    held = strictest(_verdicts(layers, scan, context, enforced=False))
    return examination.outcome(verdict, held, rewritten, scan)


def _verdicts(
    layers: Sequence[Layer], scan: Scan, context: Context, *, enforced: bool
) -> Iterator[Verdict]:
    for layer, hits in zip(layers, scan.hits, strict=True):
        for hit in hits:
            if layer.enforces_rule(hit.rule.id) == enforced and hit.rule.intervenes:
                is_met = hit.rule.action is DlpAction.MASK and context.can_rewrite
                yield Verdict(
                    Effect.ALLOW if is_met else Effect.DENY,
                    hit.rule.id,
                    hit.reason,
                    escalated_from="" if context.can_rewrite else "mask",
                    layer=layer.name,
                )


def _withheld(value: Any, depth: int = 0) -> Any:
    """The shape alone. A host refuses a replacement that is not of the tool's own `type`."""
    if depth > limits.NESTING_DEPTH or isinstance(value, str):
        return REDACTED
    if isinstance(value, list | tuple):
        return [_withheld(item, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return {
            key: item if key == "type" and _is_tag(item) else _withheld(item, depth + 1)
            for key, item in value.items()
        }
    return value


def _is_tag(value: Any) -> bool:
    return isinstance(value, str) and len(value) <= 16 and value.replace("_", "").isalpha()
