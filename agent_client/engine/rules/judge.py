"""First match for each operation; the strictest of those for the call."""

from collections.abc import Iterator
from dataclasses import replace

from agent_client.engine.call import PROMPT_TOOL, Context
from agent_client.engine.decision import Effect
from agent_client.engine.errors import check_deadline
from agent_client.engine.layer import Layer
from agent_client.engine.policy.model import Rule
from agent_client.engine.rules.index import IndexedRule, RuleIndex
from agent_client.engine.rules.operation import ANY_METHOD, REDIRECT, Operation, Request
from agent_client.engine.verdict import DEFAULT_RULE, Verdict, strictest

UNKNOWN_PROGRAM = "This rule may apply: the program is only known once the line runs. Name it."
_LIFTED = "An exception lifts this rule."


def judge_rules(
    layer: Layer, request: Request, context: Context, *, is_base: bool, enforced: bool = False
) -> Verdict | None:
    return strictest(rule_verdicts(layer, request, context, is_base=is_base, enforced=enforced))


def rule_verdicts(
    layer: Layer, request: Request, context: Context, *, is_base: bool, enforced: bool = False
) -> Iterator[Verdict]:
    """The verdict on each operation, and on the line as a whole.

    With `enforced`, the rules in monitor mode are passed over, so they hide no rule below them.
    """
    policy = layer.policy
    index = policy.derived(RuleIndex)
    has_default = is_base and request.tool != PROMPT_TOOL
    default = policy.default_effect if has_default else None
    # Lifting a deny must not lift the rules below it, so the search goes on past it.
    skipped = index.denies(layer.lifted) if layer.lifted else frozenset()
    if enforced and index.monitored:
        skipped |= index.monitored
    for verdict in _verdicts(index, default, skipped, request, context):
        if verdict.rule_id in layer.lifted:
            verdict = replace(verdict, effect=Effect.ALLOW, reason=_LIFTED)
        yield verdict


def _verdicts(
    index: RuleIndex,
    default: Effect | None,
    skipped: frozenset[int],
    request: Request,
    context: Context,
) -> Iterator[Verdict]:
    furthest = 0
    for operation in request.operations:
        check_deadline(context.deadline)
        candidates = candidates_for(index, operation) - skipped
        match = _first_match(index, candidates, operation, request, context)
        position = match.position if match else len(index.rules)
        furthest = max(furthest, position)
        if match:
            yield _verdict(match.rule, operation)
        elif default:
            action = operation.actions[0]
            reason = "" if default is Effect.ALLOW else "No rule in the policy allows this."
            yield Verdict(default, DEFAULT_RULE, reason, action, "".join(operation.command[:1]))
        if operation.has_unknown_program:
            named = index.candidates((("Bash", ANY_METHOD), ("execute", ANY_METHOD))) - skipped
            stoppers = {at for at in named if at < position and index.rules[at].stops}
            if match := _first_match(index, stoppers, operation, request, context):
                verdict = _verdict(match.rule, operation)
                yield replace(verdict, effect=Effect.ASK, reason=UNKNOWN_PROGRAM)
    if request.analysis:
        yield from _judge_whole_line(index, furthest, skipped, request, context)


def _judge_whole_line(
    index: RuleIndex, furthest: int, skipped: frozenset[int], request: Request, context: Context
) -> Iterator[Verdict]:
    """For rules such as `curl * | sh`, unless earlier rules have decided every command."""
    actions = request.operations[0].actions
    start = actions.index(next(action for action in actions if action[0] == "Bash"))
    shell = tuple((tool, REDIRECT) for tool, _ in actions[start : start + 3])
    positions = {
        at
        for at in index.candidates(shell) - skipped
        if at < furthest
        and index.rules[at].tests_command
        and index.rules[at].rule.effect is not Effect.ALLOW
    }
    line = Operation(actions, command=(request.subject,))
    if positions and (match := _first_match(index, positions, line, request, context)):
        yield _verdict(match.rule, line)


def candidates_for(index: RuleIndex, operation: Operation) -> set[int]:
    rules = index.rules
    positions = index.candidates(operation.actions)
    if operation.is_redirect:
        # Letting `npm test*` run says nothing about `npm test > ~/.bashrc`. A rule that stops the
        # command does so through the command's own operation.
        on_file = index.candidates(operation.actions[:1])
        on_file -= index.candidates(operation.actions[1:])
        positions = {
            at
            for at in positions
            if at in on_file or not rules[at].tests_command or rules[at].names_redirect
        }
    if operation.guards:
        positions.update(at for at in index.candidates(operation.guards) if rules[at].stops)
    if operation.path_guards:
        guarded = index.candidates(operation.path_guards)
        positions.update(at for at in guarded if rules[at].stops and rules[at].tests_path)
    return positions


def _first_match(
    index: RuleIndex, positions: set[int], operation: Operation, request: Request, context: Context
) -> IndexedRule | None:
    if not positions:
        return None
    command = "\n".join(operation.command)
    locations = operation.paths + operation.redirected
    paths = "\n".join(path.normal + path.written for path in locations).casefold()
    for position in sorted(positions):
        entry = index.rules[position]
        check_deadline(context.deadline)
        if command and entry.command_text not in command:
            continue
        if operation.paths and entry.path_word not in paths:
            continue
        if entry.clients and not any(glob.matches(request.host.lower()) for glob in entry.clients):
            continue
        if all(test.holds(operation, request, context) for test in entry.tests):
            return entry
    return None


def _verdict(rule: Rule, operation: Operation) -> Verdict:
    offending = "".join(operation.command[:1])
    return Verdict(rule.effect, rule.id, rule.reason or rule.name, operation.actions[0], offending)
