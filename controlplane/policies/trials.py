"""Trying a policy with the client's own engine, on an imaginary machine.

Nothing here is stored or logged. Everything has a deadline, so no pattern can hold a worker.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError

from agent_client.engine import policy as engine
from agent_client.engine.call import Call, Context
from agent_client.engine.decide import decide
from agent_client.engine.decision import Effect
from agent_client.engine.dlp.preview import Preview, preview, preview_rule
from agent_client.engine.errors import LimitExceeded, OutOfTime
from agent_client.engine.explain import Explanation, explain
from agent_client.engine.layer import GROUP_LAYER, Layer
from agent_client.engine.packs.examples import KnownRepository, run_examples
from agent_client.engine.packs.model import Pack
from agent_client.engine.policy_tests import Outcome, run_tests
from agent_client.engine.rules.locations import normalise_path
from agent_client.hook import messages
from agent_client.hosts import HOSTS
from agent_client.hosts.base import ASK, MASK
from controlplane.policies.draft_edits import problems_without_lines

LAYER = "organisation"
SECONDS = 2.0
# Each with its name in the engine, and the user's home folder there.
PLATFORMS = {
    "linux": ("linux", "/home/dev"),
    "macos": ("darwin", "/Users/dev"),
    "windows": ("win32", "C:/Users/dev"),
}
_DEADLINE_RULE = "checkrein:deadline"


@dataclass(frozen=True)
class Trial:
    explanation: Explanation
    # What the agent is told. Empty when the call simply goes ahead.
    message: str
    # The arguments after masking.
    rewritten: Mapping[str, Any] | None

    @property
    def outcome(self) -> str:
        effect = self.explanation.decision.effect
        return MASK if effect is Effect.ALLOW and self.rewritten is not None else effect.value

    @property
    def masked_by(self) -> list[str]:
        return [each.rule_id for each in self.explanation.decision.findings if each.action == MASK]


def try_call(
    loaded: engine.Policy,
    *,
    tool: str,
    arguments: Mapping[str, Any],
    agent: str = "claude-code",
    platform: str = "linux",
    cwd: str = "",
    branch: str = "",
    below: Sequence[Layer] = (),
) -> Trial:
    """The working directory is the top of a repository that has `branch` checked out.

    With layers `below`, `loaded` is a group's policy.
    """
    system, home = PLATFORMS[platform]
    cwd = normalise_path(cwd or ".", f"{home}/project", Context(user_home=home, platform=system))
    call = Call(tool, arguments, agent, cwd)
    coverage = HOSTS[agent].coverage(call)
    context = Context(
        user_home=home,
        state_dir=f"{home}/.checkrein",
        platform=system,
        deadline=deadline(),
        can_ask=ASK in coverage,
        can_rewrite=MASK in coverage,
        repositories=KnownRepository(cwd, branch),
    )
    layers = [*below, Layer(GROUP_LAYER if below else LAYER, loaded)]
    decision = decide(layers, call, context)
    is_silent = decision.effect is Effect.ALLOW
    return Trial(
        explain(layers, call, context, decision=decision),
        "" if is_silent else messages.explain(decision, is_prompt=call.is_prompt),
        decision.rewritten,
    )


def preview_text(
    loaded: engine.Policy, *, text: str, rule: Mapping[str, Any] | None = None
) -> Preview:
    """By the policy's detectors and DLP rules, or else by `rule` alone."""
    try:
        with problems_without_lines():
            return (
                preview_rule(rule, text, deadline()) if rule else preview(loaded, text, deadline())
            )
    except OutOfTime as error:
        raise ValidationError(
            "This took too long and was stopped. A device would deny the call. Simplify the "
            "pattern: lookarounds and backreferences are the slow parts."
        ) from error
    except LimitExceeded as error:
        raise ValidationError(f"The sample cannot be tried: {error}.") from error


def run_policy_tests(
    loaded: engine.Policy, *, below: Sequence[Layer] = (), seconds: float = SECONDS
) -> tuple[Outcome, ...]:
    layer = GROUP_LAYER if below else LAYER
    return run_tests(loaded, layer=layer, deadline=time.monotonic() + seconds, below=below)


def failure_of(outcome: Outcome) -> engine.Problem:
    expected, got = (
        f"{effect} by `{rule_id}`" if rule_id else effect
        for effect, rule_id in (
            (outcome.expected, outcome.expected_rule),
            (outcome.got, outcome.rule_id),
        )
    )
    message = f"this test fails: it expects {expected}, and got {got}."
    return engine.Problem(outcome.line, 1, message)


def check_examples(pack: Pack) -> list[engine.Problem]:
    """One problem for each example that fails, on its line."""
    problems: list[engine.Problem] = []
    for result in run_examples(pack, deadline=deadline()):
        line = result.example.line
        if _DEADLINE_RULE in result.matched:
            advice = "Simplify its regular expressions, or split the pack."
            message = f"the examples were stopped here after {SECONDS:g} s. {advice}"
            return [*problems, engine.Problem(line, 1, message)]
        if not result.passed:
            problems.append(engine.Problem(line, 1, str(result).removeprefix(f"Line {line}: ")))
    return problems


def deadline() -> float:
    return time.monotonic() + SECONDS
