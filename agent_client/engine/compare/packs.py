"""Changes to packs, as they take effect: `packs`, its custom packs, `agents` and `projects`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from agent_client.engine.compare.change import Change, code, joined, listed, towards
from agent_client.engine.compare.pack_states import (
    OFF,
    RANKS,
    Profiles,
    Side,
    outcomes,
    presets_with,
)
from agent_client.engine.packs import catalog
from agent_client.engine.packs.matchers import MATCH_KEYS
from agent_client.engine.packs.model import Pack, Severity
from agent_client.engine.policy.pack_schema import HOSTS, PackSettings, Profile
from agent_client.engine.text.globs import Glob

_SEVERITIES = frozenset(severity.value for severity in Severity)


class _Shift(NamedTuple):
    before: str
    after: str
    where: str


def compare_packs(old: PackSettings, new: PackSettings, *, is_base: bool) -> list[Change]:
    if old == new:
        return []
    versions = _Version(old), _Version(new)
    pack_ids = dict.fromkeys((*catalog.pack_ids(), *versions[0].custom, *versions[1].custom))
    changes = [
        change
        for pack_id in pack_ids
        for change in _PackComparison(pack_id, *versions, is_base).changes()
    ]
    same = Change("neutral", "pack", "packs", "The packs are rewritten, to the same effect.")
    return changes or [same]


class _Version:
    def __init__(self, settings: PackSettings) -> None:
        self.settings = settings
        self.custom = {pack.id: pack for pack in settings.custom}
        self.profiles = {
            (section, profile.name): profile
            for section, profiles in (("agents", settings.agents), ("projects", settings.projects))
            for profile in profiles
        }
        # Where each pack, category or severity is named, and the rules that are named singly.
        self.places: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self.named_rules = {name for name in settings.monitored if ":" in name}
        self.mentions: dict[str, set[object]] = defaultdict(set)
        for name in settings.monitored:
            self.mentions[name.partition(":")[0]].add(name)
        self._read(("packs", ""), settings.everywhere)
        for place, profile in self.profiles.items():
            self._read(place, profile)

    def _read(self, place: tuple[str, str], profile: Profile) -> None:
        switches = (
            (name, key) for key in ("enabled", "disabled") for name in getattr(profile, key)
        )
        for name, value in (*switches, *profile.actions.items()):
            self.places[name.partition(":")[0]].add(place)
            self.mentions[name.partition(":")[0]].add((place, name, value))
        self.named_rules.update(name for name in profile.actions if ":" in name)

    def pack(self, pack_id: str) -> Pack | None:
        return self.custom.get(pack_id) or catalog.find_pack(pack_id)


class _PackComparison:
    def __init__(self, pack_id: str, old: _Version, new: _Version, is_base: bool) -> None:
        self.pack_id, self.old, self.new, self.is_base = pack_id, old, new, is_base
        self.names = {pack_id, catalog.category_of(pack_id), *presets_with(pack_id)}
        self.defaults = [pack_id in catalog.default_ids(name) for name in ("linux", "win32")]

    def changes(self) -> Iterator[Change]:
        if not self._may_differ():
            return
        packs = self.old.pack(self.pack_id), self.new.pack(self.pack_id)
        before, after = ({r.id: r.severity for r in pack.rules} if pack else {} for pack in packs)
        # Rules that no setting tells apart are judged once.
        alike = defaultdict(list)
        for rule_id in (rule_ids := before | after):
            is_named = rule_id in self.old.named_rules or rule_id in self.new.named_rules
            alike[before.get(rule_id), after.get(rule_id), is_named and rule_id].append(rule_id)
        places = self._places()
        shifted: dict[_Shift, list[str]] = defaultdict(list)
        for (old_severity, new_severity, _), members in alike.items():
            old = Side(self.old.settings, members[0], old_severity, self.is_base)
            new = Side(self.new.settings, members[0], new_severity, self.is_base)
            for shift in self._shifts(old, new, places):
                shifted[shift] += members
        yield from self._describe(shifted, len(rule_ids))
        if packs[0] and packs[1] and packs[0] != packs[1]:
            yield from _compare_texts(packs[0], packs[1], is_reported=bool(shifted))

    def _may_differ(self) -> bool:
        """Parsing every built-in pack takes a while, so most are ruled out by name."""
        old, new = self.old, self.new
        if old.custom.get(self.pack_id) != new.custom.get(self.pack_id):
            return True
        is_named = any(each.mentions.get(name) for each in (old, new) for name in self.names)
        if not (is_named or self.defaults[1] or self.pack_id in new.custom):
            return False
        names = self.names | _SEVERITIES
        return any(old.mentions.get(name, set()) != new.mentions.get(name, set()) for name in names)

    def _places(self) -> dict[tuple[str, str], Profiles]:
        """The profiles that have a say, in the order in which they apply."""
        names = self.names | _SEVERITIES
        found = {
            at for each in (self.old, self.new) for n in names for at in each.places.get(n, ())
        }
        ordered = sorted(found - {("packs", "")}, key=lambda at: (at[0], *_order(at[1])))
        return {at: (self.old.profiles.get(at), self.new.profiles.get(at)) for at in ordered}

    def _shifts(
        self, old: Side, new: Side, places: dict[tuple[str, str], Profiles]
    ) -> Iterator[_Shift]:
        agents = {name: pair for (section, name), pair in places.items() if section == "agents"}
        projects = [pair for (section, _), pair in places.items() if section == "projects"]
        hosts = {
            tuple(name for name in agents if Glob(name).matches(host)) for host in (*HOSTS, *agents)
        }
        # Each shift is told once, in the plainest setting that shows it.
        seen: set[tuple[str, str]] = set()
        for is_default in dict.fromkeys(self.defaults):
            platform = " on Windows" if is_default != self.defaults[0] else ""
            found = dict.fromkeys(outcomes(old, new, is_default, (), ()), "")
            alone: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(dict)
            for (section, name), profiles in places.items():
                for pair in outcomes(old, new, is_default, [profiles], ()):
                    alone[pair].setdefault(section, []).append(name)
            for pair, sections in alone.items():
                where = [f"the {each} {listed(names)}" for each, names in sections.items()]
                found.setdefault(pair, f" for {joined(where)}")
            for names in sorted(hosts):
                given = [agents[name] for name in names]
                for pair in sorted(outcomes(old, new, is_default, given, projects)):
                    found.setdefault(pair, " where several profiles apply")
            for pair, where_ in found.items():
                if pair[0] != pair[1] and pair not in seen:
                    seen.add(pair)
                    yield _Shift(*pair, where_ + platform)

    def _describe(self, shifted: dict[_Shift, list[str]], rule_count: int) -> Iterator[Change]:
        """Shifts that go the same way in the same place make one change."""
        groups = defaultdict(list)
        for shift in shifted:
            groups[towards(RANKS[shift.before], RANKS[shift.after]), shift.where].append(shift)
        for (direction, where), shifts in groups.items():
            rule_ids = list(dict.fromkeys(name for shift in shifts for name in shifted[shift]))
            before = _either([shift.before for shift in shifts])
            after = _either([shift.after for shift in shifts])
            subject, who, verb = self.pack_id, f"Pack {code(self.pack_id)}", "goes"
            if len(rule_ids) == 1 < rule_count:
                subject, who = rule_ids[0], f"Pack rule {code(rule_ids[0])}"
            elif len(rule_ids) < rule_count:
                names = listed([name.partition(":")[2] for name in rule_ids])
                who, verb = f"In pack {code(self.pack_id)}, the rules {names}", "go"
            is_new_trial = (before, after) == (OFF, "monitor")
            summary = f"{who} {verb} from {before} to {after}{where}."
            yield Change("neutral" if is_new_trial else direction, "pack", subject, summary)


def _order(name: str) -> tuple[int, str]:
    return len(name.replace("*", "")), name


def _either(conducts: Sequence[str]) -> str:
    ordered = sorted(set(conducts), key=lambda conduct: (-RANKS[conduct], conduct))
    return joined(ordered).replace(" and ", " or ")


def _compare_texts(old: Pack, new: Pack, *, is_reported: bool) -> Iterator[Change]:
    """Nothing says whether a custom rule with another pattern matches more or less."""
    before, after = _patterns(old), _patterns(new)
    changed = [rule for rule in new.rules if before.get(rule.id, after[rule.id]) != after[rule.id]]
    if any(old.data.get(key) != new.data.get(key) for key in ("define", "unless")):
        summary = (
            f"Pack {code(new.id)} has another `define` or `unless`, so it may match other calls."
        )
        yield Change("mixed", "pack", new.id, summary)
    elif not changed and not is_reported:
        yield Change("neutral", "pack", new.id, f"Pack {code(new.id)} is reworded.")
    for rule in changed:
        summary = f"Pack rule {code(rule.id)} has other patterns, so it may match other calls."
        yield Change("mixed", "pack", rule.id, summary, rule.line)


def _patterns(pack: Pack) -> dict[str, dict[str, Any]]:
    return {
        rule.id: {key: value for key, value in written.items() if key in MATCH_KEYS}
        for rule, written in zip(pack.rules, pack.data["rules"], strict=True)
    }
