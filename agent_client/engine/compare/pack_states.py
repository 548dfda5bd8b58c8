"""What one rule of a pack does before and after, under every mix of profiles.

This mirrors `packs/selection.py` one profile at a time. Any projects may overlap, but few states
can be reached, so the work grows with the number of profiles and not with that of their mixes.
"""

from collections.abc import Iterable
from typing import NamedTuple

from agent_client.engine.packs import catalog
from agent_client.engine.packs.model import DEFAULT_ACTIONS, Action, Severity
from agent_client.engine.policy.pack_schema import PackSettings, Profile

OFF, MONITOR = "off", "monitor"
RANKS = {OFF: 0, MONITOR: 1, "log": 1, "warn": 2, "ask": 3, "deny": 4}
_SEVERITY, _UNSET = 3, 4


class State(NamedTuple):
    is_on: bool
    is_dropped: bool = False
    # Which of rule, pack, category and severity set the action. The narrowest wins.
    width: int = _UNSET
    action: Action | None = None


class Side:
    """One rule in one version of the policy. Without a severity, it does not exist there."""

    def __init__(
        self, settings: PackSettings, rule_id: str, severity: Severity | None, is_base: bool
    ) -> None:
        self._pack_id = pack_id = rule_id.partition(":")[0]
        category = catalog.category_of(pack_id)
        self._settings, self._severity, self._is_base = settings, severity, is_base
        self._is_monitored = settings.monitors(rule_id)
        self._names = {pack_id, category}
        self._enablers = self._names | presets_with(pack_id)
        self._keys = (rule_id, pack_id, category, str(severity))

    def start(self, is_default: bool) -> State:
        is_custom = self._pack_id not in catalog.pack_ids()
        is_on = is_custom or not self._names.isdisjoint(self._settings.monitored)
        return self.under(State(is_on or (is_default and self._is_base)), self._settings.everywhere)

    def under(self, state: State, profile: Profile | None) -> State:
        if profile is None:
            return state
        if not self._names.isdisjoint(profile.disabled):
            state = state._replace(is_on=False, is_dropped=True)
        elif not self._enablers.isdisjoint(profile.enabled):
            state = state._replace(is_on=True)
        for width, key in enumerate(self._keys[: state.width + 1]):
            if key in profile.actions:
                return state._replace(width=width, action=profile.actions[key])
        return state

    def conduct(self, state: State, is_default: bool) -> str:
        is_self = self._pack_id == catalog.SELF
        # A further layer can set the action of a default pack's rule without enabling the pack.
        is_named = is_default and not state.is_dropped and state.width < _SEVERITY
        if not self._severity or not (state.is_on or is_named or (is_self and self._is_base)):
            return OFF
        if self._is_monitored:
            return MONITOR
        action = None if is_self and state.action is not Action.DENY else state.action
        return (action or DEFAULT_ACTIONS[self._severity]).value


Profiles = tuple[Profile | None, Profile | None]


def outcomes(
    old: Side, new: Side, is_default: bool, given: Iterable[Profiles], maybe: Iterable[Profiles]
) -> set[tuple[str, str]]:
    """Each conduct, before and after, under the `given` profiles and any of the others."""

    def under(states: tuple[State, State], profiles: Profiles) -> tuple[State, State]:
        return old.under(states[0], profiles[0]), new.under(states[1], profiles[1])

    start = old.start(is_default), new.start(is_default)
    for profiles in given:
        start = under(start, profiles)
    reached = {start}
    for profiles in maybe:
        reached |= {under(states, profiles) for states in reached}
    return {(old.conduct(a, is_default), new.conduct(b, is_default)) for a, b in reached}


def presets_with(pack_id: str) -> set[str]:
    return {name for name, pack_ids in catalog.PRESETS.items() if pack_id in pack_ids}
