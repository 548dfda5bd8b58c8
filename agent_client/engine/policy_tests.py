"""Runs a policy's `tests`, on an imaginary machine so that they pass or fail alike everywhere."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from agent_client.engine.call import Call, Context
from agent_client.engine.decide import decide, redact
from agent_client.engine.decision import Decision, Effect
from agent_client.engine.layer import Layer, stack_alone
from agent_client.engine.policy.model import Mode, Policy, PolicyTest
from agent_client.engine.policy.tests_schema import MASK
from agent_client.engine.rules.locations import normalise_path

_HOMES = {"linux": "/home/dev", "darwin": "/Users/dev", "win32": "C:/Users/dev"}
# A call that could not be judged is denied, which is not the deny that a test expects.
_FAILURES = ("checkrein:deadline", "checkrein:error")


@dataclass(frozen=True, slots=True)
class Outcome:
    """Its texts are redacted."""

    name: str
    line: int
    passed: bool
    expected: str
    got: str
    expected_rule: str
    rule_id: str
    reason: str

    def to_data(self) -> dict[str, Any]:
        return asdict(self)


def run_tests(
    policy: Policy,
    *,
    layer: str = "user",
    deadline: float = math.inf,
    below: Sequence[Layer] = (),
) -> tuple[Outcome, ...]:
    """Never raises. `layer` is the policy's place; past `deadline` the remaining tests fail.

    `below` are the layers that it builds on, if they are known.
    """
    stacked = [*below, Layer(layer, policy)] if below else stack_alone(policy, layer)
    layers = [replace(each, policy=_enforcing(each.policy)) for each in stacked]
    return tuple(_run(test, layers, deadline) for test in policy.tests)


def _enforcing(policy: Policy) -> Policy:
    """Whatever is on trial in monitor mode is tested for what it would do."""
    everywhere = policy.packs.everywhere
    enabled = (*everywhere.enabled, *policy.packs.monitored)
    return replace(
        policy,
        settings=replace(policy.settings, mode=Mode.ENFORCE),
        rules=tuple(replace(rule, mode=Mode.ENFORCE) for rule in policy.rules),
        dlp_rules=tuple(replace(rule, mode=Mode.ENFORCE) for rule in policy.dlp_rules),
        packs=replace(policy.packs, everywhere=replace(everywhere, enabled=enabled), monitored=()),
    )


def _run(test: PolicyTest, layers: list[Layer], deadline: float) -> Outcome:
    home = _HOMES[test.platform]
    context = Context(
        user_home=home,
        state_dir=f"{home}/.checkrein",
        platform=test.platform,
        deadline=deadline,
        can_rewrite=True,
    )
    cwd = normalise_path(test.call.cwd or ".", f"{home}/project", context)
    decision = decide(layers, replace(test.call, cwd=cwd), context)
    is_masked = decision.allowed and decision.rewritten is not None
    got = MASK if is_masked else decision.effect.value
    passed = (
        got == test.expect
        and decision.rule_id not in _FAILURES
        and (not test.rule_id or test.rule_id in _deciding_rules(decision))
    )
    name = redact(layers, test.name or _title(test.call, decision), context)
    return Outcome(
        name, test.line, passed, test.expect, got, test.rule_id, decision.rule_id, decision.reason
    )


def _deciding_rules(decision: Decision) -> set[str]:
    """A pack's id stands for its rules, and a call that goes ahead may name what was found."""
    names = {decision.rule_id, decision.rule_id.partition(":")[0]}
    if decision.effect is not Effect.DENY:
        names.update(finding.rule_id for finding in decision.findings)
    return names


def _title(call: Call, decision: Decision) -> str:
    text = call.arguments.get("prompt" if call.is_prompt else "command")
    return text.strip() if isinstance(text, str) else f"{call.tool} {decision.subject}".strip()
