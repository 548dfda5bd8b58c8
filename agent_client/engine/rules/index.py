"""Finds the few rules whose patterns match an action, however many the policy has."""

import re
from collections import defaultdict
from functools import lru_cache

from agent_client.engine.call import PROMPT_TOOL
from agent_client.engine.decision import Effect, Mode
from agent_client.engine.policy.dead_rules import split_pattern
from agent_client.engine.policy.model import Condition, Policy, Rule
from agent_client.engine.rules.conditions import PROJECT, RESOURCE, Test
from agent_client.engine.rules.operation import ANY_METHOD, Action
from agent_client.engine.text.globs import Glob, has_wildcard

# Programs, HTTP methods and SQL keywords are written in either case. Branches are not.
_CASELESS_METHODS = frozenset({"bash", "execute", "http", "network", "database"})
_REMEMBERED_ACTIONS = 512
_NAME_CHARS = 1_000


class IndexedRule:
    def __init__(self, position: int, rule: Rule) -> None:
        self.position, self.rule = position, rule
        self.stops = rule.effect in (Effect.DENY, Effect.ASK)
        self.clients = [Glob(client.lower()) for client in rule.clients]
        gates = ((RESOURCE, rule.resources), (PROJECT, rule.projects))
        conditions = [
            *rule.when,
            *(Condition(name, "glob", globs) for name, globs in gates if globs),
        ]
        self.tests = [Test(item, allows=rule.effect is Effect.ALLOW) for item in conditions]
        on_command = [test for test in self.tests if test.argument in ("command", "input_text")]
        self.tests_command = bool(on_command)
        self.command_text = on_command[0].required_text if on_command else ""
        self.names_redirect = any(
            "<" in value or ">" in value for test in on_command for value in test.values
        )
        # A word that any matching path holds, in whichever spelling and case it matches.
        on_path = " ".join(
            test.required_text for test in self.tests if test.argument == "file_path"
        )
        self.path_word = max(re.findall(r"\w+", on_path.casefold()), key=len, default="")
        self.tests_path = any(test.argument in ("file_path", RESOURCE) for test in self.tests)


class RuleIndex:
    def __init__(self, policy: Policy) -> None:
        self.rules = [IndexedRule(position, rule) for position, rule in enumerate(policy.rules)]
        self.monitored = frozenset(
            position for position, rule in enumerate(policy.rules) if rule.mode is Mode.MONITOR
        )
        self._exact: dict[Action, list[int]] = defaultdict(list)
        self._by_tool: dict[str, list[tuple[Glob, int]]] = defaultdict(list)
        self._globbed: list[tuple[Glob, Glob, int]] = []
        self._denies: dict[str, int] = {}
        for position, rule in enumerate(policy.rules):
            if rule.effect is Effect.DENY:
                self._denies[rule.id] = position
            for pattern in rule.actions:
                self._add(*split_pattern(pattern), position)
        self.matching = lru_cache(_REMEMBERED_ACTIONS)(self._matching)

    def denies(self, rule_ids: frozenset[str]) -> frozenset[int]:
        """Positions of the deny rules among these."""
        return frozenset(self._denies[name] for name in rule_ids if name in self._denies)

    def _add(self, tool: str, method: str, position: int) -> None:
        method = method.lower() if tool in _CASELESS_METHODS else method
        if has_wildcard(tool):
            self._globbed.append((Glob(tool), Glob(method), position))
        elif has_wildcard(method):
            self._by_tool[tool].append((Glob(method), position))
        else:
            self._exact[tool, method].append(position)
            self._exact[tool, ANY_METHOD].append(position)

    def candidates(self, actions: tuple[Action, ...]) -> set[int]:
        """Positions of the rules with a pattern for any of these."""
        found: set[int] = set()
        for tool, method in actions:
            is_short = len(tool) + len(method) <= _NAME_CHARS
            found.update((self.matching if is_short else self._matching)(tool, method))
        return found

    def _matching(self, tool: str, method: str) -> tuple[int, ...]:
        tool = tool.lower()
        methods = (method, method.lower()) if tool in _CASELESS_METHODS else (method,)

        def fits(glob: Glob) -> bool:
            return method == ANY_METHOD or any(map(glob.matches, methods))

        found = list(self._exact.get((tool, methods[-1]), ()))
        found += [at for glob, at in self._by_tool.get(tool, ()) if fits(glob)]
        # A prompt meets only the rules that name it.
        if tool != PROMPT_TOOL:
            found += [at for name, glob, at in self._globbed if name.matches(tool) and fits(glob)]
        return tuple(found)
