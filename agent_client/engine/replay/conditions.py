"""Tests a rule's conditions against what is known of an operation."""

import re
from functools import lru_cache

from agent_client.engine.replay.model import Gap
from agent_client.engine.replay.reading import UNRECORDED, View
from agent_client.engine.rules import tools
from agent_client.engine.rules.conditions import PROJECT, RESOURCE, Test
from agent_client.engine.rules.index import IndexedRule
from agent_client.engine.rules.operation import Location, Operation

# Yes, no, or what would have to be known.
Truth = bool | Gap

_TEXT_KEYS = ("input_text", *tools.TEXT_KEYS, *tools.PATCH_KEYS)
_LOCATIONS = ("file_path", "url", RESOURCE)
_OPEN_PATTERN = re.compile(r"~/.*|\*++[^*]*+\**+")
_UNRECORDED_FOLDER = re.compile(rf".*{UNRECORDED}-[a-z]+", re.DOTALL)


def is_plain(view: View, tested: frozenset[str]) -> bool:
    """A quick way to see that rules which test these arguments need nothing that is missing."""
    if view.blind or view.possible or view.needs_branch or view.hidden is None:
        return False
    if tested and (view.has_contents or view.haze or view.rival):
        return False
    return view.hidden.isdisjoint(_roots(tested)) and "input_text" not in tested


@lru_cache(maxsize=64)
def _roots(tested: frozenset[str]) -> frozenset[str]:
    names = {name.lstrip("\0") for name in tested}
    return frozenset(names | {name.partition(".")[0] for name in names})


def rule_holds(entry: IndexedRule, operation: Operation, view: View) -> Truth:
    host = view.request.host.lower()
    if entry.clients and not any(glob.matches(host) for glob in entry.clients):
        return False
    truth: Truth = True
    for test in entry.tests:
        if not (found := _test(test, operation, view)):
            return False
        truth = found if truth is True else truth
    return truth


def _test(test: Test, operation: Operation, view: View) -> Truth:
    name = test.argument
    if name == PROJECT:
        if not view.knows_cwd:
            return view.haze or Gap.REDACTED
    elif name in ("command", "input_text") and view.is_shell:
        if view.blind or view.has_contents:
            return view.blind or Gap.CONTENTS
        if any(UNRECORDED in text for text in operation.command):
            return view.haze or Gap.MACHINE
        if not operation.command and view.hidden != frozenset():
            return Gap.ARGUMENTS
    elif name == "input_text":
        if view.hides(*_TEXT_KEYS) and view.request.tool != "http":
            return view.hidden_gap
        if view.blind or view.rival:
            return view.blind or view.rival or Gap.PATHS
        if not view.request.subject and view.hidden != frozenset():
            return view.hidden_gap
    elif name in _LOCATIONS and view.blind and view.request.tool != "database":
        return view.blind
    elif name in _LOCATIONS and (places := _places(test, operation)):
        if view.haze and (not view.knows_cwd or any(UNRECORDED in p.normal for p in places)):
            return _test_hazy(test, operation, view, places)
    elif name != "command" or view.request.tool != "file_write":
        name = name.lstrip("\0")
        if view.hides(name, name.partition(".")[0]):
            return view.blind if view.blind and name in _subject_keys() else view.hidden_gap
    if not test.names_home:
        return test.holds(operation, view.request, view.context)
    found = {test.holds(operation, view.request, context) for context in view.homes()}
    return found.pop() if len(found) == 1 else Gap.MACHINE


def _subject_keys() -> tuple[str, ...]:
    return (*tools.COMMAND_KEYS, *tools.PATH_KEYS, *tools.URL_KEYS, *tools.SQL_KEYS)


def _places(test: Test, operation: Operation) -> tuple[Location, ...]:
    paths = operation.paths if test.allows else operation.paths + operation.redirected
    return {"file_path": paths, "url": operation.urls}.get(test.argument, paths + operation.urls)


def _test_hazy(test: Test, operation: Operation, view: View, paths: tuple[Location, ...]) -> Truth:
    """Only the ends of the paths are known. That is enough for a glob such as `*/.env`."""
    gap = view.haze or Gap.MACHINE
    patterns = [glob.pattern for glob in test.globs]
    if test.argument != "file_path" or not patterns or test.names_parent:
        return gap
    if any("?" in pattern or "[" in pattern for pattern in patterns):
        return gap
    # Such a pattern takes in whatever the missing start was.
    is_open = all(_OPEN_PATTERN.fullmatch(each) for each in patterns)
    if test.holds(operation, view.request, view.context):
        return True if is_open else gap
    endings = [_plain(pattern.rpartition("*")[2].removeprefix("~")) for pattern in patterns]
    for path in paths:
        known = _plain(_UNRECORDED_FOLDER.sub("", path.normal))
        if any(known.endswith(ending) or ending.endswith(known) for ending in endings):
            return gap
    return False


def _plain(text: str) -> str:
    return text.casefold().replace("\\", "/").rstrip("/")
