"""Validates `packs`, and the sections that vary it: `agents` and `projects`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from agent_client import limits
from agent_client.engine.packs import catalog
from agent_client.engine.packs.model import Action, Pack, Severity
from agent_client.engine.policy.fields import Fields
from agent_client.engine.policy.nodes import Node
from agent_client.engine.policy.problems import quoted, suggestion
from agent_client.engine.text.globs import Glob, has_wildcard

# The top-level keys that this module reads.
SECTIONS = ("packs", "agents", "projects")
PACKS_KEYS = ("enabled", "disabled", "actions", "custom", "monitor")
PROFILE_KEYS = ("extra_packs", "disabled_packs", "actions")
HOSTS = (
    *("claude-code", "codex-cli", "gemini-cli", "copilot-cli", "vscode", "cursor", "kiro"),
    *("antigravity", "kimi", "hermes", "grok", "posit", "opencode", "pi", "windsurf", "unknown"),
)
_ACTIONS = {action.value: action for action in Action}
_SEVERITIES = tuple(severity.value for severity in Severity)


@dataclass(frozen=True, slots=True)
class Profile:
    # A glob over hosts, or over project folders. Empty for `packs` itself.
    name: str = ""
    # Packs and categories, as written.
    enabled: tuple[str, ...] = ()
    disabled: tuple[str, ...] = ()
    # By `pack:rule`, pack, category or severity.
    actions: Mapping[str, Action] = field(default_factory=dict, hash=False)

    def to_data(self, keys: tuple[str, ...]) -> dict[str, Any]:
        actions = {name: action.value for name, action in self.actions.items()}
        values = (list(self.enabled), list(self.disabled), actions)
        return {key: value for key, value in zip(keys, values, strict=False) if value}


@dataclass(frozen=True, slots=True)
class PackSettings:
    everywhere: Profile = field(default_factory=Profile)
    custom: tuple[Pack, ...] = ()
    agents: tuple[Profile, ...] = ()
    projects: tuple[Profile, ...] = ()
    # Packs, categories and `pack:rule` names in monitor mode. Naming a pack here turns it on.
    monitored: tuple[str, ...] = ()
    # Where `select_packs` keeps what it has built.
    selections: dict[object, Any] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    def monitors(self, rule_id: str) -> bool:
        pack_id, colon, _ = rule_id.partition(":")
        if not (self.monitored and colon) or pack_id == catalog.SELF:
            return False
        names = (rule_id, pack_id, catalog.category_of(pack_id))
        return any(name in self.monitored for name in names)

    def profiles_for(self, host: str, cwd: str, home: str) -> tuple[int, ...]:
        """The places, among the agents and then the projects, of the profiles that apply."""
        if not (self.agents or self.projects):
            return ()
        host = host.lower() or "unknown"
        applies = [Glob(profile.name).matches(host) for profile in self.agents]
        applies += [_is_in_project(cwd, profile.name, home) for profile in self.projects]
        return tuple(place for place, does in enumerate(applies) if does)

    def to_data(self) -> dict[str, Any]:
        """Top-level sections that `read_packs` reads back. Empty when nothing is set."""
        packs = self.everywhere.to_data(PACKS_KEYS)
        if self.custom:
            packs["custom"] = [pack.data for pack in self.custom]
        if self.monitored:
            packs["monitor"] = list(self.monitored)
        sections = {
            "packs": packs,
            "agents": {each.name: each.to_data(PROFILE_KEYS) for each in self.agents},
            "projects": {each.name: each.to_data(PROFILE_KEYS) for each in self.projects},
        }
        return {name: section for name, section in sections.items() if section}


def _is_in_project(cwd: str, pattern: str, home: str) -> bool:
    pattern = pattern.replace("\\", "/").rstrip("/")
    if pattern.startswith("~"):
        pattern = home.replace("\\", "/") + pattern[1:]
    elif not pattern.startswith(("/", "*")) and pattern[1:2] != ":":
        pattern = f"*/{pattern}"
    return Glob(f"{pattern}/*".lower()).matches(f"{cwd}/".lower())


def read_packs(policy: Fields) -> PackSettings:
    packs = Fields(policy["packs"], "`packs`", policy.report, PACKS_KEYS)
    custom = _read_custom(packs)
    everywhere = _read_profile("", packs, PACKS_KEYS, custom)
    profiles: dict[str, list[Profile]] = {"agents": [], "projects": []}
    for section, found in profiles.items():
        fields = Fields(policy[section], f"`{section}`", policy.report)
        for name, (key, node) in fields.entries.items():
            if section == "agents":
                name = name.lower()
                if name not in HOSTS and not has_wildcard(name):
                    hint = suggestion(next((h for h in HOSTS if name in h), name), HOSTS)
                    fields.error(key, f"has an unknown host {quoted(name)}. {hint}")
            if fields.scalar(key, section) is not None and any(p.name == name for p in found):
                fields.error(key, f"names {quoted(name)} twice. Keep one of them.")
            own = Fields(node, f"the profile {quoted(name)}", policy.report, PROFILE_KEYS)
            found.append(_read_profile(name, own, PROFILE_KEYS, custom))
    # Stored JSON may reorder keys, so order comes from the names: the longer, the later it applies.
    agents, projects = (
        tuple(sorted(found, key=lambda each: (len(each.name.replace("*", "")), each.name)))
        for found in profiles.values()
    )
    return PackSettings(everywhere, custom, agents, projects, _read_monitored(packs, custom))


def _read_monitored(packs: Fields, custom: tuple[Pack, ...]) -> tuple[str, ...]:
    nodes = packs.items("monitor") if packs["monitor"].value is not None else []
    names = tuple(_read_name(node, "monitor", packs, custom) for node in nodes)
    if any(name.partition(":")[0] == catalog.SELF for name in names):
        packs.error(packs["monitor"], f"cannot monitor `{catalog.SELF}`, which guards Checkrein.")
    return names


def _read_custom(packs: Fields) -> tuple[Pack, ...]:
    if packs["custom"].value is None:
        return ()
    from agent_client.engine.packs.loading import read_pack
    from agent_client.engine.packs.matchers import Budget

    found: dict[str, Pack] = {}
    budget = Budget()
    for node in packs.items("custom"):
        pack = read_pack(node, packs.report, budget)
        if problem := reserved_id_problem(pack.id):
            packs.report.error(node, problem)
        elif found.setdefault(pack.id, pack) is not pack:
            packs.error(node, f"has two custom packs named {quoted(pack.id)}. Rename one.")
        if sum(len(each.rules) for each in found.values()) > limits.POLICY_RULES:
            node.refuse(f"the custom packs have more than {limits.POLICY_RULES:,} rules.")
    return tuple(found.values())


def reserved_id_problem(pack_id: str) -> str:
    """Why a custom pack cannot have this id, or ""."""
    category = catalog.category_of(pack_id)
    is_taken = pack_id in (*catalog.pack_ids(), *catalog.CATEGORIES)
    if is_taken or category in ("core", "checkrein", *_SEVERITIES):
        return f"the pack id {quoted(pack_id)} is reserved. Choose another, such as `acme.deploy`."
    return ""


def _read_profile(
    name: str, fields: Fields, keys: tuple[str, ...], custom: tuple[Pack, ...]
) -> Profile:
    lists = []
    for key in keys[:2]:
        nodes = fields.items(key) if fields[key].value is not None else []
        lists.append(tuple(_read_name(node, key, fields, custom) for node in nodes))
    if catalog.SELF in lists[1]:
        fields.error(fields[keys[1]], f"cannot disable `{catalog.SELF}`, which guards Checkrein.")
    actions = {}
    table = Fields(fields["actions"], f"`actions` of {fields.owner}", fields.report)
    for written, (key_node, node) in table.entries.items():
        target = _read_name(key_node, "actions", table, custom)
        actions[target] = table.chosen(node, quoted(written), _ACTIONS, Action.DENY)
        if target.partition(":")[0] == catalog.SELF and actions[target] is not Action.DENY:
            table.error(node, f"cannot soften `{catalog.SELF}`, which guards Checkrein.")
    return Profile(name, lists[0], lists[1], actions)


def _read_name(node: Node, key: str, fields: Fields, custom: tuple[Pack, ...]) -> str:
    written = fields.scalar(node, key)
    if written is None:
        return ""
    name = written.strip().lower()
    pack_id, colon, _ = name.partition(":")
    ids = [*catalog.pack_ids(), *(pack.id for pack in custom)]
    known = {*ids, *map(catalog.category_of, ids), *(_SEVERITIES if key == "actions" else ())}
    if colon and key not in ("actions", "monitor"):
        fields.error(node, f"names the rule {quoted(name)} in `{key}`. Set it in `actions`.")
    elif pack_id not in (ids if colon else known):
        hint = suggestion(pack_id, sorted(known))
        hint = hint if hint.endswith("?") else "`checkrein packs` lists them."
        fields.error(node, f"has an unknown pack {quoted(pack_id)}. {hint}")
    elif colon and (pack := catalog.find_pack(pack_id, custom)):
        rules = [rule.id for rule in pack.rules]
        if rules and name not in rules:
            fields.error(node, f"has an unknown rule {quoted(name)}. {suggestion(name, rules)}")
    return name
