"""What a policy's rules could have said of a call."""

from collections.abc import Iterable, Iterator

from agent_client.engine.call import PROMPT_TOOL
from agent_client.engine.decision import Effect
from agent_client.engine.errors import check_deadline
from agent_client.engine.layer import Layer
from agent_client.engine.policy.dead_rules import split_pattern
from agent_client.engine.policy.model import Policy
from agent_client.engine.replay.conditions import Truth, is_plain, rule_holds
from agent_client.engine.replay.model import SILENCE, Gap, Say, Voice, say
from agent_client.engine.replay.reading import UNRECORDED, View
from agent_client.engine.rules import tools
from agent_client.engine.rules.commands import shell_actions
from agent_client.engine.rules.index import RuleIndex
from agent_client.engine.rules.judge import candidates_for, judge_rules
from agent_client.engine.rules.operation import ANY_METHOD, REDIRECT, Operation
from agent_client.engine.verdict import DEFAULT_RULE

_SHELL_NAMES = ("bash", "execute")
# Families of tools that a shell command can act as.
_SHELL_EFFECTS = (
    "file_read",
    "file_write",
    "file_delete",
    "file_search",
    "http",
    "database",
    "aws",
)


class _Traits:
    def __init__(self, policy: Policy) -> None:
        tests = [test for entry in policy.derived(RuleIndex).rules for test in entry.tests]
        self.arguments = frozenset(test.argument for test in tests)
        # All that decides whether each rule matches, and what it then does.
        self.signatures = [
            repr((r.effect, r.actions, r.when, r.clients, r.projects, r.resources))
            for r in policy.rules
        ]
        self.about_effects = {
            position
            for position, rule in enumerate(policy.rules)
            if any(_is_shell_effect(split_pattern(action)[0]) for action in rule.actions)
        }


def _is_shell_effect(tool: str) -> bool:
    """Whether a command can go by this name, besides the shell's own: `git`, `kubectl`, `http`."""
    if tool in (*_SHELL_NAMES, PROMPT_TOOL) or tool.startswith("mcp_"):
        return False
    return tool in _SHELL_EFFECTS or "*" in tool or not tools.family_of(tool)


def rule_voices(layer: Layer, view: View, *, is_base: bool, enforced: bool) -> list[Voice]:
    policy = layer.policy
    traits = policy.derived(_Traits)
    if not is_plain(view, traits.arguments):
        walk = _Walk(policy, view, is_base, enforced)
        voices = list(walk.voices())
        if view.blind or walk.has_doubt:
            return voices
    verdict = judge_rules(layer, view.request, view.context, is_base=is_base, enforced=enforced)
    return [Voice("", (say(verdict.effect, verdict.rule_id, view.context),))] if verdict else []


class _Walk:
    """Goes down the rules as `rules.judge` does, but on past those that only may match."""

    def __init__(self, policy: Policy, view: View, is_base: bool, enforced: bool) -> None:
        self.view, self.index, self.traits = (
            view,
            policy.derived(RuleIndex),
            policy.derived(_Traits),
        )
        self.skipped = self.index.monitored if enforced else frozenset()
        self.default = SILENCE
        if is_base and not view.call.is_prompt:
            self.default = say(policy.default_effect, DEFAULT_RULE, view.context)
        self.has_doubt = False

    def voices(self) -> Iterator[Voice]:
        view, index = self.view, self.index
        if view.blind and view.is_shell:
            yield from self._unknown_line()
            return
        possible = index.candidates(view.possible)
        if view.blind and view.request.tool == "database":
            yield from self._unknown_sql(possible)
            return
        furthest = 0
        for number, operation in enumerate(view.request.operations):
            sure, doubtful, gap = candidates_for(index, operation), possible, view.blind
            if view.needs_branch:
                doubtful, gap = self._about_the_branch(operation), Gap.GIT
            voice, end = self._chain(f"{number}", operation, sure, doubtful, gap or Gap.ARGUMENTS)
            furthest = max(furthest, end)
            yield voice
            if operation.has_unknown_program:
                named = index.candidates(tuple((name, ANY_METHOD) for name in _SHELL_NAMES))
                stoppers = (at for at in named if at < end and index.rules[at].stops)
                yield self._aside(f"{number}?", operation, stoppers, Effect.ASK)
        if view.is_shell:
            on_line = (
                at
                for at in index.candidates(shell_actions(REDIRECT, view.call.tool))
                if at < furthest
                and index.rules[at].tests_command
                and index.rules[at].rule.effect is not Effect.ALLOW
            )
            yield self._aside("line", Operation((), command=(view.request.subject,)), on_line)

    def _about_the_branch(self, operation: Operation) -> set[int]:
        verbs = (verb for verb in ("push", "commit") if ("git", verb) in operation.actions)
        named = self.index.candidates(tuple((f"git_{verb}", ANY_METHOD) for verb in verbs))
        return {at for at in named if self.index.rules[at].stops}

    def _unknown_line(self) -> Iterator[Voice]:
        view, index, nothing = self.view, self.index, Operation(())
        gap = view.blind or Gap.UNREADABLE
        every_command = index.candidates(shell_actions(UNRECORDED, view.call.tool))
        any_command = index.candidates(shell_actions(ANY_METHOD, view.call.tool))
        reachable = any_command | self.traits.about_effects
        voice, end = self._chain("any", nothing, every_command, reachable, gap)
        yield voice
        stoppers = (at for at in any_command if at < end and index.rules[at].stops)
        yield self._aside("any?", nothing, stoppers, Effect.ASK)
        if not view.anchor:
            return
        tool, method = view.anchor
        sure = every_command | index.candidates((view.anchor,))
        if tool == "Bash":
            sure |= index.candidates(shell_actions(method, view.call.tool))
            # In bash, a command has one name. PowerShell and cmd add what an alias stands for.
            if view.request.analysis and view.request.analysis.shell == "bash":
                reachable = self.traits.about_effects
        yield self._chain("recorded", nothing, sure, reachable, gap)[0]

    def _unknown_sql(self, possible: set[int]) -> Iterator[Voice]:
        view, gap = self.view, self.view.blind or Gap.UNREADABLE
        for method in (UNRECORDED, *(view.anchor or ())[1:]):
            sure = self.index.candidates((("database", method), (view.call.tool, method)))
            yield self._chain(method, Operation(()), sure, possible, gap)[0]

    def _matches(self, operation: Operation, places: Iterable[int]) -> Iterator[tuple[int, Truth]]:
        for position in sorted(places):
            check_deadline(self.view.context.deadline)
            if position not in self.skipped and (
                truth := rule_holds(self.index.rules[position], operation, self.view)
            ):
                yield position, truth

    def _chain(
        self, name: str, operation: Operation, sure: set[int], doubtful: set[int], gap: Gap
    ) -> tuple[Voice, int]:
        """The operation's voice, and the furthest place at which the search may have ended."""
        last, end = self.default, len(self.index.rules)
        doubts: list[tuple[Say, str, Gap]] = []
        for position, truth in self._matches(operation, sure | doubtful):
            rule = self.index.rules[position].rule
            said = say(rule.effect, rule.id, self.view.context)
            if truth is True and position in sure:
                last, end = said, position
                break
            self.has_doubt = True
            cause = truth if isinstance(truth, Gap) else gap
            doubts.append((said, self.traits.signatures[position], cause))
        key = None
        # One that does what would follow anyway makes no difference to the effect.
        while doubts and doubts[-1][0].effect == last.effect:
            doubts.pop()
        if doubts:
            key = (name, *(signature for _, signature, _ in doubts), last.effect)
        options = (*(said for said, _, _ in doubts), last)
        return Voice(name, options, key, doubts[0][2] if doubts else None), end

    def _aside(
        self, name: str, operation: Operation, places: Iterable[int], effect: Effect | None = None
    ) -> Voice:
        """Rules that the engine tries besides, depending on where its searches ended."""
        options, signatures, gap = [], [], self.view.blind
        for position, truth in self._matches(operation, places):
            rule = self.index.rules[position].rule
            options.append(say(effect or rule.effect, rule.id, self.view.context))
            signatures.append(position)
            if isinstance(truth, Gap):
                self.has_doubt, gap = True, gap or truth
        if not options:
            return Voice(name, (SILENCE,))
        # Which of them the engine reaches depends on the rules above them that could match.
        above = self._could_match(signatures[-1])
        key = (name, *(self.traits.signatures[at] for at in sorted({*signatures, *above})))
        return Voice(name, (*options, SILENCE), key, gap or Gap.ARGUMENTS)

    def _could_match(self, before: int) -> Iterator[int]:
        view, index = self.view, self.index
        for operation in view.request.operations:
            places = candidates_for(index, operation) | self._about_the_branch(operation)
            if view.blind:
                places |= index.candidates(shell_actions(ANY_METHOD, view.call.tool))
                places |= self.traits.about_effects
            earlier = (at for at in places if at < before)
            yield from (at for at, _ in self._matches(operation, earlier))
