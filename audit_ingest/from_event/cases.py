"""Adds a call to a draft's `tests`, and runs that test."""

from dataclasses import replace
from typing import Any

from django.core.exceptions import ValidationError

from agent_client.allowances.grants import is_positional
from agent_client.engine.decision import Effect
from agent_client.engine.policy.tests_schema import PLATFORMS
from agent_client.engine.policy_tests import Outcome
from agent_client.engine.replay.model import Gap
from agent_client.engine.rules import tools
from agent_client.engine.verdict import DEFAULT_RULE
from agent_client.yaml_edit.document import Document
from audit_ingest.from_event.calls import Rebuilt, lacking
from audit_ingest.from_event.rules import Edit
from controlplane.policies import layers, trials
from controlplane.policies.draft_edits import read_source
from controlplane.policies.models import Policy

_PLATFORM_NAMES = {system: name for name, system in PLATFORMS.items()}


def with_test(
    call: Rebuilt,
    policy: Policy,
    source: str,
    *,
    expect: str = "",
    name: str = "",
    allow_failing: bool = False,
) -> Edit:
    """By default it expects what the event's rules said."""
    expect = expect or call.effect.value
    if expect not in tuple(Effect):
        raise ValidationError("A test expects `allow`, `warn`, `ask` or `deny`.")
    call.require_same_verdict()
    case = ({"name": name.strip()} if name.strip() else {}) | _case(call) | {"expect": expect}
    outcome = _run(policy, written := _write(source, case))
    *others, new = read_source(written).tests
    if any((each.call, each.platform) == (new.call, new.platform) for each in others):
        raise ValidationError("The draft already has a test of this call.")
    if outcome.passed:
        # An id that goes by position would change with the next rule that is added above it.
        is_named = outcome.rule_id not in ("", DEFAULT_RULE) and not is_positional(outcome.rule_id)
        if is_named and expect != Effect.ALLOW:
            written = _write(source, case | {"rule": outcome.rule_id})
        return Edit(written, f"The new test expects `{expect}`, and passes.", [])
    by = f" by `{outcome.rule_id}`" if outcome.rule_id else ""
    failure = f"The test expects `{expect}`, but the draft gives `{outcome.got}`{by}."
    if not allow_failing:
        raise ValidationError(f"{failure} Add a rule first, or add the test even though it fails.")
    return Edit(written, failure, ["The draft cannot be published until this test passes."])


def _case(call: Rebuilt) -> dict[str, Any]:
    view, event = call.view, call.event
    name, platform = view.call.canonical_tool or view.call.tool, view.context.platform
    case: dict[str, Any]
    if view.is_shell:
        if not view.request.subject:
            raise lacking(Gap.ARGUMENTS)
        dialect = tools.SHELL_DIALECTS.get(name.lower())
        dialect = dialect or tools.SHELL_DIALECTS.get(view.call.tool.lower(), "shell")
        case = {dialect: view.request.subject}
    else:
        # A test runs on an imaginary machine, whose user has another home folder.
        known = {
            key: call.from_home(value.replace("\\", "/") if platform == "win32" else value)
            if key in tools.PATH_KEYS
            else value
            for key, value in view.call.arguments.items()
            if value is not None
        }
        case = {"tool": name, **({"arguments": known} if known else {})}
    call.require_recorded(case)
    if event.agent:
        case["client"] = event.agent
    if view.request.cwd and view.knows_cwd:
        # A command that spells out the user's folder must stay in it.
        is_spelled = view.is_shell and view.context.user_home in view.request.subject
        case["cwd"] = view.request.cwd if is_spelled else call.from_home(view.request.cwd)
    if platform != "linux" or not case.keys().isdisjoint(("powershell", "cmd")):
        case["platform"] = _PLATFORM_NAMES[platform]
    return case


def _write(source: str, case: dict[str, Any]) -> str:
    document = Document(source)
    document.insert(["tests"], case)
    return document.source


def _run(policy: Policy, source: str) -> Outcome:
    loaded = read_source(source)
    last = replace(loaded, tests=loaded.tests[-1:])
    return trials.run_policy_tests(last, below=layers.below(policy))[0]
