"""What a policy's packs could have said of a call."""

import hashlib
import json
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice

from agent_client.engine.call import Context
from agent_client.engine.decision import Effect
from agent_client.engine.errors import check_deadline
from agent_client.engine.layer import Layer
from agent_client.engine.packs import catalog
from agent_client.engine.packs.model import Action, PackRule
from agent_client.engine.packs.scene import Scene, Spelling
from agent_client.engine.packs.selection import Selection, select_packs
from agent_client.engine.packs.subjects import subjects
from agent_client.engine.policy.model import Policy
from agent_client.engine.replay.conditions import Truth
from agent_client.engine.replay.model import ASK, DENY, SILENCE, WARN, Gap, Say, Voice, say
from agent_client.engine.replay.reading import UNRECORDED, Probe, View, above
from agent_client.engine.rules import tools
from agent_client.engine.rules.operation import Request
from agent_client.engine.shell.model import Command

_FILE_TRIGGERS = frozenset({"*", "read", "write", "delete", "search"})
_TEMP_NAMES = ("tmp", "temp", "tmpdir", "scratch")


class _Traits:
    def __init__(self, policy: Policy) -> None:
        self.digest = _digest(policy.packs.to_data())
        self.custom = {pack.id: _digest(pack.data) for pack in policy.packs.custom}
        self.triggers = frozenset().union(*(pack.triggers for pack in policy.packs.custom))
        self.unseen: dict[object, list[Voice]] = {}


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


@cache
def _builtin_triggers() -> frozenset[str]:
    return frozenset().union(*map(catalog.triggers_of, catalog.pack_ids()))


class _WatchedScene(Scene):
    """Notes what a rule has looked at."""

    def __init__(
        self, request: Request, commands: Sequence[Command], context: Context, probe: Probe
    ) -> None:
        super().__init__(request, commands, replace(context, repositories=probe))
        self.probe = probe
        self.saw_paths = self.saw_contents = False

    def spellings(self, path: str) -> list[Spelling]:
        self.saw_paths = True
        return super().spellings(path)

    def contents(self, command: Command) -> Iterator[str]:
        self.saw_contents = True
        return iter(super().contents(command))


def pack_voices(layer: Layer, trial: "Trial", *, is_base: bool, enforced: bool) -> list[Voice]:
    """Of the rules that are enforced, or else of those that are only monitored."""
    view = trial.view
    settings, context = layer.policy.packs, view.context
    traits = layer.policy.derived(_Traits)

    def in_force(cwd: str) -> Selection:
        where = {"host": view.request.host, "cwd": cwd, "home": context.user_home}
        return select_packs(settings, platform=context.platform, is_base=is_base, **where)

    if settings.projects and (gap := _doubt_about_project(layer.policy, view)):
        options = (*(Say(effect, "") for effect in (WARN, ASK, DENY)), SILENCE)
        return [Voice("projects", options, (traits.digest, is_base, enforced), gap)]
    selection = in_force(view.request.cwd)
    voices = []
    if unseen := _unseen_effects(view):
        key = (selection, unseen, enforced, context.can_ask)
        if key not in traits.unseen:
            traits.unseen[key] = _whole_packs(layer, selection, *unseen, enforced, context)
        voices += traits.unseen[key]
    for number, (command, offered) in enumerate(trial.judged):
        candidates = selection.candidates(command.program, offered)
        if settings.projects and (other := in_force(command.cwd)) is not selection:
            candidates = [*candidates, *other.candidates(command.program, offered)]
        for _, rule, action in candidates:
            if action is Action.LOG or layer.enforces_rule(rule.id) != enforced:
                continue
            if truth := trial.holds(rule, number):
                said, name = say(Effect(action), rule.id, context), f"{number} {rule.id} {action}"
                if isinstance(truth, Gap):
                    own_key = (name, traits.custom.get(rule.pack_id))
                    voices.append(Voice(name, (said, SILENCE), own_key, truth))
                else:
                    voices.append(Voice(name, (said,)))
    return voices


def _doubt_about_project(policy: Policy, view: View) -> Gap | None:
    """A `cd` brings in the packs of the project that it enters."""
    if view.blind and view.is_shell:
        return view.blind
    commands = view.request.analysis.commands if view.request.analysis else ()
    if not view.knows_cwd or any(UNRECORDED in command.cwd for command in commands):
        return view.haze
    names_home = any(profile.name.startswith("~") for profile in policy.packs.projects)
    return Gap.MACHINE if names_home and not view.knows_home else None


def _unseen_effects(view: View) -> tuple[str, Gap] | None:
    """The kind of effects that the call may have had besides those of its request."""
    tool = view.request.tool
    if view.call.is_prompt:
        return "file_read", Gap.PROMPT
    if tool.startswith("mcp__"):
        # A path may be in any argument, at any depth.
        gap = view.blind or view.rival or Gap.ARGUMENTS
        return ("files", gap) if view.blind or view.hidden != frozenset() else None
    if view.blind and (tool in ("Bash", "database", "http") or tool.startswith("file_")):
        return tool, view.blind
    if view.call.tool.lower() in tools.CONTENT_SEARCHES and view.hides("glob", "include"):
        return "file_read", Gap.ARGUMENTS
    return None


def _whole_packs(
    layer: Layer, selection: Selection, kind: str, gap: Gap, enforced: bool, context: Context
) -> list[Voice]:
    """Any rule that such effects could set off may have matched."""
    traits = layer.policy.derived(_Traits)
    triggers = _builtin_triggers() | traits.triggers
    if kind == "http":
        triggers = frozenset({"*", "read", *(key for key in triggers if key.startswith("http"))})
    elif kind != "Bash":
        own = {"database": ("sql",), "file_write": ("write", "delete"), "file_delete": ("delete",)}
        triggers = (
            _FILE_TRIGGERS if kind == "files" else frozenset({"*", *own.get(kind, ("read",))})
        )
    says: dict[str, list[Say]] = {}
    for _, rule, action in selection.candidates("", triggers):
        if action is not Action.LOG and layer.enforces_rule(rule.id) == enforced:
            says.setdefault(rule.pack_id, []).append(say(Effect(action), rule.id, context))
    return [
        Voice(pack_id, (*own, SILENCE), _digest([own, traits.custom.get(pack_id)]), gap)
        for pack_id, own in says.items()
    ]


class Trial:
    """Tries a rule on every machine that the event could have come from, once for all layers."""

    def __init__(self, view: View) -> None:
        commands = () if view.blind else subjects(view.request, view.context)
        self.view, self.commands = view, commands
        self.scene = self._scene(view.context)
        self.judged = [(each, self.scene.offered(each)) for each in _as_judged(commands)]
        self._found: dict[tuple[int, int], Truth] = {}
        texts = (text for each in commands for text in (*each.argv, *each.assignments.values()))
        self.has_hazy_words = view.has_contents or any(UNRECORDED in text for text in texts)
        self.has_hazy_paths = not view.knows_cwd or any(
            UNRECORDED in path for each in commands for path in (each.cwd, *_paths(each))
        )

    def _scene(self, context: Context, top: str = "") -> _WatchedScene:
        return _WatchedScene(self.view.request, self.commands, context, Probe(top))

    def holds(self, rule: PackRule, number: int) -> Truth:
        """Of the command at that place in `judged`."""
        if (key := (id(rule), number)) not in self._found:
            self._found[key] = self._holds(rule, self.judged[number][0])
        return self._found[key]

    def _holds(self, rule: PackRule, command: Command) -> Truth:
        view, scene = self.view, self.scene
        if self.has_hazy_words:
            return Gap.CONTENTS if view.has_contents else view.haze or Gap.MACHINE
        found = self._try(rule, command, scene)
        # A class of paths, such as `<temp>`, is tested without its spellings.
        is_placed = scene.saw_paths or scene.probe.asked_root or scene.probe.asked_state
        is_placed = is_placed or any(_may_be_temp(path) for path in _paths(command))
        if is_placed or scene.saw_contents:
            # A scene remembers its answers, so the next rule's questions would go unseen.
            self.scene = self._scene(view.context)
        if self.has_hazy_paths and (is_placed or command.files):
            return view.haze or Gap.MACHINE
        if isinstance(found, Gap) or not is_placed:
            return found
        for context in self._machines(command):
            for top in chain([""], islice(above(view.request.cwd), 1, None)):
                other = scene
                if top or context is not view.context:
                    other = self._scene(context, top)
                    if (again := self._try(rule, command, other)) != found:
                        return again if isinstance(again, Gap) else Gap.GIT if top else Gap.MACHINE
                if not other.probe.asked_root:
                    break
        return found

    def _try(self, rule: PackRule, command: Command, scene: _WatchedScene) -> Truth:
        check_deadline(scene.context.deadline)
        found = rule.match.holds(command, scene)
        if scene.saw_contents and command.shell == "tool" and self.view.hidden != frozenset():
            return self.view.hidden_gap
        return Gap.GIT if scene.probe.asked_state else found

    def _machines(self, command: Command) -> Iterator[Context]:
        paths = filter(_may_be_temp, _paths(command))
        folders = {up for path in paths for up in above(path) if _is_temp_name(up)}
        for context in self.view.homes():
            yield context
            # TMPDIR counts where it is named like a temp folder.
            yield from (replace(context, temp_dirs=(folder,)) for folder in folders - {"/tmp"})


def _as_judged(commands: Sequence[Command]) -> Iterator[Command]:
    """Of a call for help or a dry run, packs see only the files, as in `packs.judge`."""
    for command in commands:
        if not (command.is_help or command.is_dry_run):
            yield command
        elif command.files:
            yield Command("", text=command.text, files=command.files, place=command.place)


def _paths(command: Command) -> Iterator[str]:
    return (effect.path for effect in command.files)


def _is_temp_name(folder: str) -> bool:
    return posixpath.basename(folder).lower().lstrip("._") in _TEMP_NAMES


def _may_be_temp(path: str) -> bool:
    lowered = path.lower()
    return any(name in lowered for name in _TEMP_NAMES)
