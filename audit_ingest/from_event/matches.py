"""The ways in which a rule can match a call. What the agent typed is never a wildcard."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agent_client.engine.decision import Effect
from agent_client.engine.replay.reading import UNRECORDED
from agent_client.engine.rules import tools
from agent_client.engine.rules.operation import Action, Operation
from audit_ingest.from_event.calls import Rebuilt

CALL = "call"
_NAME = re.compile(r"[\w.+@/-]+")
_MOST_OF_A_KIND = 20


@dataclass(frozen=True)
class Match:
    # `call`, `command-<n>`, or a pattern such as `Bash:git`.
    key: str
    label: str
    # The parts of the call that it covers.
    operations: list[Operation]
    # Set if it matches every call of its kind.
    pattern: str = ""


def list_matches(call: Rebuilt) -> list[Match]:
    """The narrowest first. A tool whose arguments are not recorded has only its pattern."""
    request = call.view.request
    by_command: dict[str, list[Operation]] = {}
    by_pattern: dict[str, list[Operation]] = {}
    for operation in request.operations:
        for text in operation.command[:1]:
            by_command.setdefault(text, []).append(operation)
        for action in _kinds(call, operation):
            by_pattern.setdefault(_pattern(action), []).append(operation)
    found = []
    if request.subject and UNRECORDED not in request.subject:
        found.append(Match(CALL, "Exactly this call", request.operations))
    commands = list(by_command.items())[:_MOST_OF_A_KIND] if len(by_command) > 1 else []
    for number, (text, operations) in enumerate(commands, 1):
        if text and UNRECORDED not in text:
            found.append(Match(f"command-{number}", f"Exactly the command {text}", operations))
    for pattern, operations in list(by_pattern.items())[:_MOST_OF_A_KIND]:
        if UNRECORDED not in pattern:
            found.append(Match(pattern, f"Every call of {pattern}", operations, pattern))
    return found


def whole_line_rule(call: Rebuilt, effect: Effect) -> dict[str, Any]:
    return {effect.value: "Bash", "when": {"command": _equals(call.view.request.subject)}}


def exact_rule(call: Rebuilt, operation: Operation, effect: Effect) -> dict[str, Any]:
    view, when = call.view, {}
    tool, method = operation.actions[0]
    if operation.command:
        when["command"] = _equals(operation.command[0])
    if operation.is_redirect or not view.is_shell:
        for location in operation.paths[:1]:
            when["file_path"] = _equals(call.from_home(location.normal))
            # As for a glob: there, `.ENV` opens `.env`.
            if view.context.platform != "linux" and effect is not Effect.ALLOW:
                when["file_path"]["case_insensitive"] = True
        for location in operation.urls[:1]:
            when["url"] = _equals(location.normal)
    if view.request.tool == "database":
        key = next(key for key in tools.SQL_KEYS if view.call.arguments.get(key))
        when[key], method = _equals(view.request.subject), "*"
    if not _NAME.fullmatch(method) or tool.startswith("file_"):
        method = "*"
    return {effect.value: _pattern((tool, method)), "when": when}


def _kinds(call: Rebuilt, operation: Operation) -> Iterator[Action]:
    """A command goes by its program and, for some, by its subcommand or branch."""
    tool, method = operation.actions[0]
    if not call.view.is_shell:
        yield tool, method if _NAME.fullmatch(method) and not tool.startswith("file_") else "*"
    elif not operation.is_redirect and _NAME.fullmatch(method):
        own = [each for each in operation.actions if each[0] == method]
        branches = [each for each in operation.actions if each[0].startswith("git_")]
        narrower = (*branches[:1], *own[:1])
        yield from (each for each in narrower if all(map(_NAME.fullmatch, each)))
        yield tool, method


def _pattern(action: Action) -> str:
    tool, method = action
    literal = re.sub(r"[*?\[]", r"[\g<0>]", tool)
    return literal if method == "*" else f"{literal}:{method}"


def _equals(text: str) -> dict[str, Any]:
    return {"op": "equals", "value": text}
