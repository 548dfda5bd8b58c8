"""The packs that are in force for one layer, host and project, and what each rule then does."""

from collections.abc import Sequence

from agent_client.engine.packs import catalog, triggers
from agent_client.engine.packs.model import DEFAULT_ACTIONS, Action, Pack, PackRule
from agent_client.engine.policy.pack_schema import PackSettings, Profile
from agent_client.engine.text.globs import Glob

# Its place among all the rules in force, the rule, and its action.
Candidate = tuple[tuple[int, int], PackRule, Action]


class Selection:
    """Safe to share between threads: a race only builds the same list twice."""

    def __init__(
        self, settings: PackSettings, profiles: Sequence[Profile], platform: str, is_base: bool
    ) -> None:
        self._custom = {pack.id: pack for pack in settings.custom}
        self._profiles = (settings.everywhere, *profiles)
        defaults = catalog.default_ids(platform)
        chosen, dropped = {*(defaults if is_base else ()), *self._custom}, set()
        chosen.update(catalog.expand(settings.monitored, self._custom, presets=False))
        for profile in self._profiles:
            off = set(catalog.expand(profile.disabled, self._custom, presets=False))
            chosen = chosen.union(catalog.expand(profile.enabled, self._custom)) - off
            dropped |= off
        chosen |= {catalog.SELF} & set(defaults) if is_base else set()
        # A further layer can raise the action of a default pack's rule without enabling the pack.
        named = (key.partition(":")[0] for profile in self._profiles for key in profile.actions)
        self._only_named = set(catalog.expand(named)).intersection(defaults) - chosen - dropped
        self.pack_ids = tuple(sorted(chosen))
        self._order = sorted(chosen | self._only_named, key=_precedence)
        self._packs_by_key: dict[str, list[int]] = {}
        for position, pack_id in enumerate(self._order):
            custom = self._custom.get(pack_id)
            for key in custom.triggers if custom else catalog.triggers_of(pack_id):
                self._packs_by_key.setdefault(key, []).append(position)
        self._program_globs = [
            (key, Glob(key.removeprefix(triggers.LIKE)))
            for key in self._packs_by_key
            if key.startswith(triggers.LIKE)
        ]
        self._rules_by_key: dict[str, list[Candidate]] = {}
        self._globs_by_program: dict[str, list[str]] = {}

    def pack(self, pack_id: str) -> Pack:
        return self._custom.get(pack_id) or catalog.get_pack(pack_id)

    def action(self, rule: PackRule) -> Action:
        """The narrowest setting wins and, among equals, the last profile's."""
        found = self._setting(
            rule.id, rule.pack_id, catalog.category_of(rule.pack_id), rule.severity
        )
        if rule.pack_id == catalog.SELF and found is not Action.DENY:
            found = None
        return found or DEFAULT_ACTIONS[rule.severity]

    def _setting(self, *keys: str) -> Action | None:
        profiles = self._profiles[::-1]
        return next((p.actions[key] for key in keys for p in profiles if key in p.actions), None)

    def candidates(self, program: str, offered: frozenset[str]) -> list[Candidate]:
        """The rules that could match a command, in order."""
        keys = [key for key in offered if key in self._packs_by_key]
        found = [self._rules(key) for key in (*keys, *self._globs_fitting(program))]
        if len(found) <= 1:
            return found[0] if found else []
        merged = {candidate[0]: candidate for rules in found for candidate in rules}
        return [merged[place] for place in sorted(merged)]

    def _globs_fitting(self, program: str) -> list[str]:
        keys = self._globs_by_program.get(program)
        if keys is None:
            keys = [key for key, glob in self._program_globs if glob.matches(program)]
            if len(program) < 64 and len(self._globs_by_program) < 1_000:
                self._globs_by_program[program] = keys
        return keys

    def _rules(self, key: str) -> list[Candidate]:
        if key not in self._rules_by_key:
            self._rules_by_key[key] = [
                ((position, number), rule, self.action(rule))
                for position in self._packs_by_key[key]
                for number, rule in enumerate(self.pack(self._order[position]).rules)
                if key in rule.match.triggers and self._applies(rule)
            ]
        return self._rules_by_key[key]

    def _applies(self, rule: PackRule) -> bool:
        pack_id = rule.pack_id
        return pack_id not in self._only_named or bool(
            self._setting(rule.id, pack_id, catalog.category_of(pack_id))
        )


def _precedence(pack_id: str) -> tuple[bool, str]:
    """Among equal verdicts the first is reported, and the core's are the plainest."""
    return not pack_id.startswith("core."), pack_id


def select_packs(
    settings: PackSettings,
    *,
    platform: str = "linux",
    is_base: bool = True,
    host: str = "",
    cwd: str = "",
    home: str = "",
) -> Selection:
    places = settings.profiles_for(host, cwd, home)
    key = (platform.startswith("win"), is_base, places)
    if key not in settings.selections:
        profiles = [(*settings.agents, *settings.projects)[place] for place in places]
        settings.selections[key] = Selection(settings, profiles, platform, is_base)
    selection: Selection = settings.selections[key]
    return selection
