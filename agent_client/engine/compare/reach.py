"""What the text of a rule proves about the operations that it matches.

This mirrors `rules/judge.py`. Both answers err on the safe side: patterns are taken to overlap
unless they cannot, and one to cover another only if it must.
"""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from agent_client.engine.call import PROMPT_TOOL
from agent_client.engine.decision import Effect, Mode
from agent_client.engine.policy.dead_rules import split_pattern
from agent_client.engine.policy.model import Condition, Rule
from agent_client.engine.rules.operation import REDIRECT
from agent_client.engine.rules.tools import SUBCOMMAND_PROGRAMS, family_of
from agent_client.engine.shell.grammars import grammar_for
from agent_client.engine.shell.powershell.aliases import CMDLETS
from agent_client.engine.text.globs import Glob, has_wildcard

# A path in a tree of operations. Two patterns can overlap only if one's path starts the other's.
Region = tuple[str, ...]
PROMPTS: Region = (PROMPT_TOOL,)
_TOOLS: Region = ("tools",)
_SHELL: Region = (*_TOOLS, "shell")
_MCP: Region = (*_TOOLS, "mcp")
# A shell command may go by any of these too.
_EFFECTS = ("file_read", "file_write", "file_delete", "file_search", "http", "network", "database")
_CASELESS_METHODS = ("bash", "http", "network", "database")
_ON_COMMAND = ("command", "input_text")
_ANY_OF = ("glob", "equals", "contains", "in")
_PREFIX_CHARS = 64


@dataclass(frozen=True, slots=True)
class Reach:
    """One pattern of one rule."""

    rule: Rule
    tool: str
    method: str
    region: Region
    # None for a rule without gates. Rules with equal values read the same gates in the same way.
    gates: Hashable
    # It may match a redirect or the line as a whole, where a test of the command has its own laws.
    is_whole_shell: bool

    @property
    def stops(self) -> bool:
        return self.rule.effect in (Effect.ASK, Effect.DENY)

    @property
    def kind(self) -> tuple[bool, bool]:
        """All that `covers` asks of a rule besides its pattern and gates."""
        return self.stops, _tests(self.rule, ("file_path",)) or bool(self.rule.resources)


def reaches(rule: Rule) -> list[Reach]:
    """Empty for a rule in monitor mode, which is passed over."""
    if rule.mode is Mode.MONITOR:
        return []
    patterns = dict.fromkeys(map(_normal, rule.actions))
    on_command = _tests(rule, _ON_COMMAND)
    whole = frozenset(each for each in patterns if on_command and _may_match_redirect(*each))
    gates = (frozenset(rule.when), *map(frozenset, (rule.clients, rule.projects, rule.resources)))
    found = []
    for tool, method in patterns:
        # An allow needs all of an argument's values to pass, and the other effects need one.
        has_one_value = tool == "bash" and not whole and _tests_only(rule, _ON_COMMAND)
        reads_all = rule.effect is Effect.ALLOW and not has_one_value and not _tests_only(rule, ())
        key = None if rule.is_unconditional else (gates, whole, reads_all)
        found.append(Reach(rule, tool, method, _region(tool, method), key, (tool, method) in whole))
    return found


def covers(wide: Reach, narrow: Reach, *, hides: bool) -> bool:
    """Whether `wide`, whose pattern and gates take in those of `narrow`, matches wherever it does.

    With `hides`, also whether `narrow` is then without any effect below `wide`.
    """
    if wide.gates is None and (wide.tool, wide.method) == ("*", "*"):
        return True
    if narrow.is_whole_shell and wide.gates is None and wide.method != "*":
        return False
    if not narrow.stops:
        return True
    # A deny or an ask on particular paths also matches a search of their contents.
    may_read = narrow.tool == "file_read" or has_wildcard(narrow.tool)
    if may_read and narrow.kind[1] and wide.kind != narrow.kind:
        return False
    if wide.stops:
        return True
    if narrow.tool == "file_write" or has_wildcard(narrow.tool):
        return False
    # It also stops what might be its subcommand or branch, and asks about an unknown program.
    is_exact = narrow.tool in _EFFECTS or narrow.region[:2] == _MCP
    return is_exact or wide.method == "*" or (narrow.tool == "bash" and not hides)


def takes_in(wide: Reach, narrow: Reach) -> bool:
    """Whether the gates of `wide` hold wherever those of `narrow` do."""
    if wide.gates is None or wide.gates == narrow.gates:
        return True
    outer, inner = wide.rule, narrow.rule
    if (outer.effect is Effect.ALLOW) != (inner.effect is Effect.ALLOW):
        return False
    # A `<` or `>` in a test of the command brings redirects into a rule's reach.
    if _tests(outer, _ON_COMMAND) and _names_redirect(inner) and not _names_redirect(outer):
        return False
    if _tests(outer, _ON_COMMAND) and wide.is_whole_shell != narrow.is_whole_shell:
        return False
    lists = zip(
        (outer.clients, outer.projects, outer.resources),
        (inner.clients, inner.projects, inner.resources),
        strict=True,
    )
    if any(own and not (other and set(other) <= set(own)) for own, other in lists):
        return False
    tests = {condition.argument: condition for condition in inner.when}
    return all(_follows(each, tests.get(each.argument)) for each in outer.when)


def wider_patterns(reach: Reach, prefix_lengths: set[int]) -> Iterator[tuple[str, str]]:
    def wider(half: str) -> set[str]:
        lengths = (0,) if "[" in half else prefix_lengths
        return {half, "*", *(half[:length] + "*" for length in lengths if length <= len(half))}

    # Prompts meet only the rules that name them.
    tools = {reach.tool} if reach.tool == PROMPT_TOOL else wider(reach.tool)
    yield from ((tool, "*") for tool in tools)
    yield from ((reach.tool, method) for method in wider(reach.method) - {"*"})


def prefix_lengths_of(reach: Reach) -> Iterator[int]:
    halves = (reach.tool, reach.method)
    return (len(half) - 1 for half in halves if half.endswith("*") and len(half) <= _PREFIX_CHARS)


def _follows(wide: Condition, narrow: Condition | None) -> bool:
    if narrow is None or (wide.op, wide.case_insensitive) != (narrow.op, narrow.case_insensitive):
        return False
    return wide == narrow or (wide.op in _ANY_OF and set(narrow.values) <= set(wide.values))


def _normal(pattern: str) -> tuple[str, str]:
    tool, method = split_pattern(pattern)
    tool = "bash" if tool == "execute" else tool
    return tool, method.lower() if tool in _CASELESS_METHODS else method


def _tests(rule: Rule, arguments: tuple[str, ...]) -> bool:
    return any(condition.argument in arguments for condition in rule.when)


def _tests_only(rule: Rule, arguments: tuple[str, ...]) -> bool:
    return not rule.resources and all(condition.argument in arguments for condition in rule.when)


def _names_redirect(rule: Rule) -> bool:
    values = (value for each in rule.when if each.argument in _ON_COMMAND for value in each.values)
    return any("<" in value or ">" in value for value in values)


def _may_match_redirect(tool: str, method: str) -> bool:
    may_be_shell = family_of(tool) == "Bash" or _region(tool, method) == _TOOLS
    return may_be_shell and Glob(method).matches(REDIRECT)


def _region(tool: str, method: str) -> Region:
    if tool == PROMPT_TOOL:
        return PROMPTS
    if tool.startswith("mcp__"):
        # Hosts disagree about the separators in an MCP tool's name.
        return _MCP if has_wildcard(tool) else (*_MCP, re.sub("[_-]", "", tool))
    if tool == "bash":
        is_open = has_wildcard(method) or "$" in method or method == REDIRECT
        return _SHELL if is_open else (*_SHELL, program_behind(method))
    if tool in ("git", "git_push", "git_commit") or (tool in SUBCOMMAND_PROGRAMS and tool != "aws"):
        return (*_SHELL, program_behind(tool.partition("_")[0]))
    return _SHELL if tool in _EFFECTS else _TOOLS


def program_behind(name: str) -> str:
    """One name for a program and its aliases. In PowerShell and cmd a command goes by both."""
    for _ in range(2):
        name = grammar_for(f"cmd/{name}").program or grammar_for(name).program or name
        name = CMDLETS.get(name, name)
    return name
