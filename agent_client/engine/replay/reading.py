"""Rebuilds a call from its event, and notes what is missing. It undoes `engine.describe`."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from agent_client import limits
from agent_client.engine.call import PROMPT_TOOL, Call, Context, Repositories
from agent_client.engine.describe import CONTENTS, MOST_KEYS
from agent_client.engine.dlp.redaction import REDACTED
from agent_client.engine.replay.model import Gap, Machine, RecordedCall
from agent_client.engine.rules import tools
from agent_client.engine.rules.commands import FILE_ACTIONS
from agent_client.engine.rules.operation import ANY_METHOD, Action, Request
from agent_client.engine.rules.requests import read_request
from agent_client.engine.shell.model import Command

# Stands where text is missing, so that whatever depends on it can be told.
UNRECORDED = "unrecorded0text"
PLATFORMS = ("linux", "darwin", "win32")
# A subject of more words than this is not tried in each way that it could be split.
_SPLIT_WORDS = 8
# Past the size of an event, its longest text is halved, and nothing marks the place.
_HALVED_BYTES = limits.EVENT_BYTES // 4
_SEVERAL = frozenset({"paths", "file_paths", "files", "include", "urls"})
# These take a command as a list of words too, and the subject does not show which it was.
_WORD_LIST_TOOLS = ("shell", "local_shell")
_MCP_ENVELOPES = ("call_mcp_tool", "pre_mcp_tool_use")
_METHOD_KEYS = {"http": "method", "browser": "action", "aws": "service_name"}
# The body of a heredoc whose delimiter is quoted, so that nothing in it runs.
_INERT_BODY = re.compile(r"""(<<(['"])(\w+)\2[^\n]*\n)\[contents\](?=\n\3(?:\n|$))""")


class Probe(Repositories):
    """No event records git's state. This notes what was asked of it."""

    def __init__(self, top: str = "") -> None:
        self.top = top
        self.asked_root = self.asked_state = False

    def root(self, path: str) -> str:
        self.asked_root = True
        return self.top

    def branch(self, path: str) -> str:
        self.asked_state = True
        return ""

    def tracked(self, path: str) -> Sequence[str]:
        self.asked_state = True
        return ()

    def untracked(self, folder: str) -> Sequence[str]:
        return self.tracked(folder)


@dataclass(slots=True)
class View:
    """One call that the event may have come from."""

    call: Call
    request: Request
    context: Context
    # The arguments whose values are not known. None if not even their names are.
    hidden: frozenset[str] | None
    # Why its command, paths, URLs or SQL are not known. The request then has none.
    blind: Gap | None = None
    # With `blind`: an action that the call certainly had.
    anchor: Action | None = None
    # Why its paths, or its words, may hold UNRECORDED.
    haze: Gap | None = None
    # Actions that its operations may have had besides their own.
    possible: tuple[Action, ...] = ()
    # Why it is only one of several views.
    rival: Gap | None = None
    has_contents: bool = False
    needs_branch: bool = False
    _homes: list[Context] = field(default_factory=list)

    @property
    def is_shell(self) -> bool:
        return self.request.tool == "Bash"

    @property
    def knows_home(self) -> bool:
        return UNRECORDED not in self.context.user_home

    @property
    def knows_cwd(self) -> bool:
        return UNRECORDED not in self.request.cwd

    @property
    def hidden_gap(self) -> Gap:
        if self.call.is_prompt:
            return Gap.PROMPT
        return Gap.CONTENTS if self.request.tool == "file_write" else Gap.ARGUMENTS

    def hides(self, *names: str) -> bool:
        return self.hidden is None or not self.hidden.isdisjoint(names)

    def homes(self) -> list[Context]:
        """An unknown home folder is somewhere else, or above the cwd or a path of the call."""
        if self.knows_home:
            return [self.context]
        if not self._homes:
            paths = [path.normal for op in self.request.operations for path in op.paths]
            folders = dict.fromkeys(up for path in (self.request.cwd, *paths) for up in above(path))
            self._homes = [self.context, *(_at_home(self.context, home) for home in folders)]
        return self._homes


def above(path: str) -> Iterator[str]:
    """The path, and each folder that holds it, short of the root."""
    while "/" in path and path.strip("/"):
        yield path
        path = posixpath.dirname(path)


def machine_of(system: str, user: str, cwd: str) -> Machine:
    """`system` is the device's own label. Home is known when the cwd is in the account's own."""
    platform = {"Linux": "linux", "Darwin": "darwin", "Windows": "win32"}.get(
        system.partition(" ")[0], ""
    )
    folder = cwd.replace("\\", "/") + "/"
    homes = (f"/home/{user}/", f"/Users/{user}/", f"{folder[:1]}:/Users/{user}/")
    for home in ("/root/",) if user == "root" else homes:
        if user and folder.startswith(home):
            return Machine(platform, home[:-1])
    return Machine(platform, "")


def read_views(recorded: RecordedCall, machine: Machine, deadline: float) -> list[View]:
    """The real call is one of these or, if it had several paths, is made up of some of them."""
    views: list[View] = []
    for platform in (machine.platform,) if machine.platform else PLATFORMS:
        views += _Reader(recorded, machine.home, platform, deadline).views()
    for view in () if machine.platform else views:
        view.rival = view.rival or Gap.MACHINE
    return views


def damage(text: str) -> Gap | None:
    """What was done to a text on its way into the event."""
    if REDACTED in text or "\ufffd" in text:
        return Gap.REDACTED
    if text.endswith("\u2026"):
        return Gap.CUT
    if text.isascii() and len(text) < limits.SUBJECT_CHARS // 2:
        return None
    is_halved = len(text) == limits.SUBJECT_CHARS // 2 or len(json.dumps(text)) > _HALVED_BYTES
    return Gap.CUT if is_halved else None


def _at_home(context: Context, home: str) -> Context:
    return replace(context, user_home=home, state_dir=f"{home}/.checkrein")


class _Reader:
    def __init__(self, recorded: RecordedCall, home: str, platform: str, deadline: float) -> None:
        self.recorded, self.probe = recorded, Probe()
        self.keys = frozenset(recorded.args_keys)
        self.host_tool = recorded.host_tool or recorded.tool
        self.knows_keys = (
            len(self.keys) < MOST_KEYS
            and not any(map(damage, self.keys))
            and self.host_tool.lower() not in _MCP_ENVELOPES
        )
        self.cwd, self.haze = recorded.cwd, None if home else Gap.MACHINE
        if gap := damage(recorded.cwd):
            self.cwd, self.haze = f"/{UNRECORDED}-cwd", gap
        home = home or f"/{UNRECORDED}-home"
        self.context = Context(
            user_home=home,
            state_dir=f"{home}/.checkrein",
            platform=platform,
            deadline=deadline,
            can_ask="ask" in recorded.coverage,
            can_rewrite="mask" in recorded.coverage,
            repositories=self.probe,
        )
        self.canonical = ""

    def views(self) -> list[View]:
        recorded = self.recorded
        if self.host_tool == PROMPT_TOOL:
            return [self._view({})]
        names, _ = tools.unwrap_mcp(Call(self.host_tool, {}, recorded.agent))
        own = names[0] if names else tools.family_of(self.host_tool) or self.host_tool
        if recorded.tool.lower().startswith("mcp__"):
            # An adapter may have known where the server's name ends, which rules out the others.
            is_open = own == recorded.tool and len(names) > 1 and recorded.agent == "gemini-cli"
            views = self._tool("") if own == recorded.tool else []
            if is_open or not views:
                self.canonical = recorded.tool
                views += self._tool("")
            return _rivals(views, Gap.ARGUMENTS)
        if own == "Bash" or own != recorded.tool:
            return self._shells(own)
        return self._sql() if own == "database" else self._tool(own)

    def _view(self, known: dict[str, Any], *, is_exact: bool = True, **notes: Any) -> View:
        arguments = dict.fromkeys(self.recorded.args_keys) | known
        call = Call(self.host_tool, arguments, self.recorded.agent, self.cwd, self.canonical)
        self.probe.asked_root = self.probe.asked_state = False
        request = read_request(call, self.context)
        hidden = self.keys.difference(known) if is_exact else self.keys
        notes.setdefault("haze", self.haze)
        return View(call, request, self.context, hidden if self.knows_keys else None, **notes)

    def _subject_gap(self) -> Gap | None:
        subject = self.recorded.subject
        if not self.knows_keys:
            return Gap.ARGUMENTS
        return damage(subject) if subject else Gap.KEYS_ONLY

    def _blind(self, gap: Gap, **notes: Any) -> View:
        action = self.recorded.tool, self.recorded.method
        return self._view({}, blind=gap, anchor=None if damage(action[1]) else action, **notes)

    def _shells(self, own: str) -> list[View]:
        from agent_client.hosts import HOSTS

        host, is_named = HOSTS.get(self.recorded.agent), own == "Bash"
        self.canonical = "" if is_named else "Bash"
        on_windows = self.context.platform == "win32" and host and host.prefers_powershell
        if on_windows and is_named and self.host_tool.lower() not in tools.SHELL_DIALECTS:
            self.canonical = "PowerShell"
        return [self._shell()]

    def _shell(self) -> View:
        given = [key for key in tools.COMMAND_KEYS if key in self.keys]
        if not given and self.knows_keys:
            return self._view({})
        if gap := self._subject_gap():
            return self._blind(gap)
        if not given:
            return self._blind(Gap.UNREADABLE)
        line = self.recorded.subject
        has_contents = CONTENTS in line
        if has_contents and CONTENTS in (line := _INERT_BODY.sub(rf"\1{UNRECORDED}-body", line)):
            return self._blind(Gap.CONTENTS)
        haze = self.haze
        folders = {key: f"/{UNRECORDED}-workdir" for key in tools.CWD_KEYS if key in self.keys}
        if folders:
            haze = Gap.WORKDIR
        is_exact = len(given) == 1 and self.host_tool not in _WORD_LIST_TOOLS and not has_contents
        view = self._view({given[0]: line, **folders}, is_exact=is_exact, haze=haze)
        view.hidden = (view.hidden or frozenset()).union(folders)
        view.has_contents, view.needs_branch = has_contents, self.probe.asked_state
        request = view.request
        assert request.analysis is not None
        if self.probe.asked_root:
            return self._blind(Gap.GIT)
        if has_contents and not all(map(_only_carries_body, request.analysis.commands)):
            return self._blind(Gap.CONTENTS)
        if haze and _leaves_the_unrecorded(view):
            return self._blind(haze)
        if not _offers(request, self.recorded):
            # A different client read it, or the line is not the one that was judged.
            return self._view({}, blind=Gap.CONTENTS if has_contents else Gap.UNREADABLE)
        return view

    def _sql(self) -> list[View]:
        given = [key for key in tools.SQL_KEYS if key in self.keys]
        if not given and self.knows_keys:
            return [self._view({})]
        if gap := self._subject_gap() or (Gap.ARGUMENTS if len(given) != 1 else None):
            anything = (("database", ANY_METHOD), (self.host_tool, ANY_METHOD))
            return [self._blind(gap, possible=anything)]
        return [self._view({given[0]: self.recorded.subject})]

    def _tool(self, family: str) -> list[View]:
        subject, method = self.recorded.subject, self.recorded.method
        known: dict[str, Any] = {}
        possible: tuple[Action, ...] = (("aws", ANY_METHOD),) if family == "aws" else ()
        if key := _METHOD_KEYS.get(family):
            known = {key: UNRECORDED if damage(method) else method}
            if damage(method):
                possible = tuple((name, ANY_METHOD) for name in (family, self.host_tool, "network"))

        def view(values: dict[str, Any], *, is_exact: bool = True, **notes: Any) -> View:
            notes["possible"] = possible + notes.get("possible", ())
            found = self._view(known | values, is_exact=is_exact, **notes)
            if found.hidden is not None:
                found.hidden |= self.keys.intersection(known)
            return found

        urls = [key for key in tools.URL_KEYS if key in self.keys]
        paths = [key for key in _path_keys(family) if key in self.keys]
        if family == "http" and not urls and "prompt" in self.keys:
            urls = ["prompt"]
        if not (urls or paths) and self.knows_keys:
            return [view({})]
        may_delete = family == "file_write" and self._may_patch()
        # The subject has the URLs or the paths, never both.
        gap = self._subject_gap() or (Gap.ARGUMENTS if urls and paths else None)
        given, words = urls or paths, subject.split(" ")
        is_single = len(given) == 1 and given[0] in (*tools.PATH_KEYS, *tools.URL_KEYS)
        # Only a built-in tool's schema is known to allow one value under such a name.
        is_single = is_single and given[0] not in _SEVERAL and (bool(family) or len(words) == 1)
        if not (gap or is_single) and len(words) > _SPLIT_WORDS:
            gap = Gap.PATHS
        if not gap and self.haze and ".." in subject and (subject[0] in "~$" or " " in subject):
            gap = self.haze
        if not gap and UNRECORDED in self.cwd and ".." in subject:
            gap = self.haze
        if gap:
            return [view({}, blind=gap, possible=(FILE_ACTIONS["delete"],) * may_delete)]
        if is_single:
            return [view({given[0]: subject})]
        ends = range(len(words) + 1)
        runs = dict.fromkeys(" ".join(words[start:end]) for end in ends for start in range(end))
        key = next((key for key in given if key in (*tools.PATH_KEYS, *tools.URL_KEYS)), "")
        key = key or ("url" if urls else "file_path")
        choices = [{key: run} for run in runs if run]
        if may_delete:
            choices += [{"patch": f"*** Delete File: {run}"} for run in runs if run]
        views = [view(choice, is_exact=False) for choice in choices]
        for each in views:
            # The key that was borrowed to carry the path was not one of the call's.
            own = {name: each.call.arguments[name] for name in self.recorded.args_keys}
            each.request.arguments = own
        return _rivals(views, Gap.PATHS)

    def _may_patch(self) -> bool:
        return not self.knows_keys or not self.keys.isdisjoint(tools.PATCH_KEYS)


def _rivals(views: list[View], gap: Gap) -> list[View]:
    for view in views if len(views) > 1 else ():
        view.rival = view.rival or gap
    return views


def _path_keys(family: str) -> tuple[str, ...]:
    own = {"file_read": ("include",), "file_write": tools.PATCH_KEYS}.get(family, ())
    return tuple(dict.fromkeys((*tools.PATH_KEYS, *tools.PATH_LIST_KEYS, *own)))


def _offers(request: Request, recorded: RecordedCall) -> bool:
    action = recorded.tool, recorded.method
    return bool(damage(recorded.method)) or any(action in op.actions for op in request.operations)


def _leaves_the_unrecorded(view: View) -> bool:
    """Whether an unknown folder names an action, or `..` could have climbed out of it."""
    request = view.request
    if ".." in request.subject:
        has_own_cwd = view.knows_cwd and view.haze is not Gap.WORKDIR
        if not has_own_cwd or re.search(
            r"(?i)~|home|profile|\bcd\s*(?:$|[;&|\n])", request.subject
        ):
            return True
    return any(UNRECORDED in method for op in request.operations for _, method in op.actions)


def _only_carries_body(command: Command) -> bool:
    """Whether a heredoc's body is at most copied by this command, or is its message."""
    body = f"{UNRECORDED}-body"
    if body in (command.stdin or "") and command.program not in ("cat", "tee"):
        return False
    effects = repr((command.files, command.http, command.sql, command.scripts, command.redirects))
    if body in effects.lower() or any(body in value for value in command.assignments.values()):
        return False
    words = sum(body in word for word in command.argv)
    messages = command.option_values("-m", "--message", "--body", "--title", "--notes")
    return not words or (
        command.program in ("git", "gh")
        and words == sum(body in message for message in messages)
        and command.text.count('"$(cat <<') == words
    )
