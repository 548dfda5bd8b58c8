"""Finds rules that can never match, in one pass over the policy."""

from collections.abc import Iterator, Sequence

from agent_client.engine.decision import Effect, Mode
from agent_client.engine.policy.model import Rule
from agent_client.engine.policy.problems import Problem, quoted
from agent_client.engine.text.globs import has_wildcard

# Families whose methods are a closed set.
_METHODS = {
    "file_read": "read",
    "file_write": "write",
    "file_delete": "delete",
    "file_search": "search",
    "web_search": "search",
    "task": "spawn",
    "prompt": "*",
}
# Long enough that a name one slip away is a mistake, and not some other tool.
_FAMILIES = (*(name for name in _METHODS if "_" in name), "database", "network", "git_push")
# Only this many leading characters are tried as the prefix of an earlier `prefix*` pattern.
_PREFIX_CHARS = 64


def split_pattern(pattern: str) -> tuple[str, str]:
    """The tool half, which ignores case, and the method half."""
    tool, _, method = pattern.partition(":")
    return tool.strip().lower(), method.strip() or "*"


def find_dead_rules(rules: Sequence[Rule]) -> Iterator[Problem]:
    earlier = _EarlierRules()
    for rule in rules:
        patterns = [split_pattern(action) for action in rule.actions]
        for action, (tool, method) in zip(rule.actions, patterns, strict=True):
            if advice := _why_impossible(tool, method):
                message = f"the pattern {quoted(action)} in rule {quoted(rule.id)} can never match."
                yield Problem(rule.line, rule.column, f"{message} {advice}")
            elif family := _misspelt_family(tool):
                message = f"rule {quoted(rule.id)} names the tool {quoted(tool)}."
                yield Problem(rule.line, rule.column, f"{message} Did you mean `{family}`?")
        gates = earlier.number_gates(rule)
        covers = [earlier.cover(tool, method, gates) for tool, method in patterns]
        if covers and all(covers) and (first := covers[0]):
            message = (
                f"rule {quoted(rule.id)} can never match, because rule {quoted(first.id)} comes "
                "first and matches the same calls. Move it up, or remove it."
            )
            yield Problem(rule.line, rule.column, message)
        if rule.mode is Mode.ENFORCE:
            earlier.add(rule, patterns, gates)


def _why_impossible(tool: str, method: str) -> str:
    if " " in tool or (tool == "bash" and " " in method):
        return "Name the program alone, as in `Bash:git`, and test `command` under `when`."
    if tool == "bash" and "/" in method:
        return "Name the program without its folder."
    if tool in _METHODS and not has_wildcard(method) and method != _METHODS[tool]:
        return f"Write `{tool}`, and test its arguments under `when`."
    return ""


def _misspelt_family(tool: str) -> str:
    # `WebSearch` is a host's own name for that tool.
    if tool in (*_FAMILIES, "websearch") or has_wildcard(tool):
        return ""
    alike = (family for family in _FAMILIES if abs(len(family) - len(tool)) < 2)
    return next((family for family in alike if _shortenings(tool) & _shortenings(family)), "")


def _shortenings(word: str) -> set[str]:
    """Words that differ by one letter, or by two that changed places, share one of these."""
    return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}


class _EarlierRules:
    def __init__(self) -> None:
        self.first: dict[tuple[str, str, int], Rule] = {}
        self.gate_numbers: dict[object, int] = {}
        self.prefix_lengths = {0}

    def number_gates(self, rule: Rule) -> int:
        """0 for a rule with no gates; rules with the same gates get the same number."""
        if rule.is_unconditional:
            return 0
        # An allow reads its gates more narrowly than the other effects, so it hides none of them.
        gates = (
            rule.when,
            rule.clients,
            rule.projects,
            rule.resources,
            rule.effect is Effect.ALLOW,
        )
        return self.gate_numbers.setdefault(gates, len(self.gate_numbers) + 1)

    def add(self, rule: Rule, patterns: list[tuple[str, str]], gates: int) -> None:
        for tool, method in patterns:
            self.first.setdefault((tool, method, gates), rule)
            for half in (tool, method):
                if half.endswith("*") and len(half) <= _PREFIX_CHARS:
                    self.prefix_lengths.add(len(half) - 1)

    def cover(self, tool: str, method: str, gates: int) -> Rule | None:
        # Prompts meet only the rules that name them.
        tools = [tool] if tool == "prompt" else self.wider(tool)
        keys = [(wide, "*") for wide in tools] + [(tool, wide) for wide in self.wider(method)]
        for key in keys:
            if rule := self.first.get((*key, 0)) or self.first.get((*key, gates)):
                return rule
        return None

    def wider(self, half: str) -> list[str]:
        lengths = (0,) if "[" in half else self.prefix_lengths
        return [half, *(half[:length] + "*" for length in lengths if length <= len(half))]
